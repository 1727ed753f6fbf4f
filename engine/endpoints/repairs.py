"""POST /v1/repairs."""

from typing import TYPE_CHECKING

from rapback.engine.endpoints import Report, Route
from rapback.engine.schemas.repairs import REPAIRS, RepairRequest
from rapback.engine.schemas.verses import Verse

if TYPE_CHECKING:
    from rapback.engine.studio import Studio
    from rapback.engine.writing.voice import Voice


def _repair(studio: "Studio", request: RepairRequest, report: Report) -> Verse:
    from rapback.engine.writing.repair import repair

    return repair(request, studio.voice_for, report)


def _voice(studio: "Studio", request: RepairRequest) -> "Voice":
    from rapback.engine.writing.commission import choose_voice
    from rapback.engine.writing.manuscript import read_manuscript
    from rapback.engine.writing.repair import as_verse

    asked = as_verse(request, studio.voice_for, read_manuscript(request))
    return choose_voice(asked, studio.voice_for)


ROUTES = [Route(REPAIRS, _repair, heavy=True, check=_voice)]
