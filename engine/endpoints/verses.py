from typing import TYPE_CHECKING

from rapback.engine.endpoints import Report, Route
from rapback.engine.schemas.verses import REPLIES, VERSES, ReplyRequest, Verse, VerseRequest

if TYPE_CHECKING:
    from rapback.engine.studio import Studio


def _verse(studio: "Studio", request: VerseRequest, report: Report) -> Verse:
    from rapback.engine.writing.commission import commission_verse

    return studio.write(commission_verse(request, studio.voice_for, report))


def _reply(studio: "Studio", request: ReplyRequest, report: Report) -> Verse:
    from rapback.engine.writing.commission import commission_reply

    return studio.write(commission_reply(request, studio.voice_for, report))


def _check(studio: "Studio", request: VerseRequest | ReplyRequest) -> None:
    from rapback.engine.writing.commission import choose_voice

    choose_voice(request, studio.voice_for)


ROUTES = [
    Route(VERSES, _verse, heavy=True, check=_check),
    Route(REPLIES, _reply, heavy=True, check=_check),
]
