from typing import TYPE_CHECKING

from rapback.engine.endpoints import Report, Route
from rapback.engine.schemas.screenings import SCREENINGS, Screening, ScreeningRequest

if TYPE_CHECKING:
    from rapback.engine.studio import Studio


def _screen(studio: "Studio", request: ScreeningRequest, report: Report) -> Screening:
    from rapback.engine.judging.manners import objection

    reason = objection(request.text, request.blocked_words)
    return Screening(allowed=reason is None, reason=reason)


ROUTES = [Route(SCREENINGS, _screen)]
