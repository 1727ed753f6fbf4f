"""POST /v1/analyses."""

import base64
from typing import TYPE_CHECKING

from rapback.engine.endpoints import Report, Route
from rapback.engine.schemas.analyses import ANALYSES, Analysis, AnalysisRequest
from rapback.engine.schemas.errors import BadRequestError

if TYPE_CHECKING:
    from rapback.engine.studio import Studio


def analyse_text(studio: "Studio", request: AnalysisRequest, report: Report) -> Analysis:
    from rapback.engine.hearing.analysis import analyse
    from rapback.engine.sound.languages import detect_language, get_language

    language = get_language(request.language or detect_language(request.text))
    analysis = analyse(request.text, language.taught(request.pronunciations))
    if not analysis.lines:
        raise BadRequestError("There are no words to hear: send a line of verse or more.")
    if request.picture:
        from rapback.engine.hearing.picture import draw

        analysis.picture = base64.b64encode(draw(analysis)).decode()
    return analysis


ROUTES = [Route(ANALYSES, analyse_text)]
