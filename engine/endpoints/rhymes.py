"""POST /v1/rhymes."""

from typing import TYPE_CHECKING

from rapback.engine.endpoints import Report, Route
from rapback.engine.schemas.rhymes import RHYMES, Rhymes, RhymesRequest

if TYPE_CHECKING:
    from rapback.engine.studio import Studio


def find_rhymes(studio: "Studio", request: RhymesRequest, report: Report) -> Rhymes:
    from rapback.engine.hearing.suggestions import suggest
    from rapback.engine.judging.manners import is_clean_word
    from rapback.engine.sound.languages import detect_language, get_language

    plain = get_language(request.language or detect_language(request.word))
    blocked = {tuple(word.key for word in plain.words(each)) for each in request.blocked_words}
    return suggest(
        request.word,
        plain.taught(request.pronunciations),
        plain,
        lambda key: (key,) not in blocked and is_clean_word(key),
        request.limit,
    )


ROUTES = [Route(RHYMES, find_rhymes)]
