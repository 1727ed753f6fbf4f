"""POST /v1/performances."""

from typing import TYPE_CHECKING

from rapback.engine import audio
from rapback.engine.endpoints import Report, Route
from rapback.engine.schemas.errors import SetupError
from rapback.engine.schemas.performances import PERFORMANCES, Performance, PerformanceRequest

if TYPE_CHECKING:
    from rapback.engine.studio import Studio


def _check(studio: "Studio", request: PerformanceRequest) -> None:
    if not audio.is_installed():
        raise SetupError(
            "Performing needs the audio extra where the engine runs: "
            "in rapback's folder, run pip install '.[audio]'"
        )


def _perform(studio: "Studio", request: PerformanceRequest, report: Report) -> Performance:
    _check(studio, request)  # The command line comes straight here.
    from rapback.engine.audio.performance import perform

    return perform(request, studio.settings, report)


ROUTES = [Route(PERFORMANCES, _perform, heavy=True, check=_check)]
