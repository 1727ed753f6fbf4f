"""POST /v1/judgements."""

from typing import TYPE_CHECKING

from rapback.engine.endpoints import Report, Route
from rapback.engine.schemas.judgements import JUDGEMENTS, Judgement, JudgementRequest

if TYPE_CHECKING:
    from rapback.engine.studio import Studio


def _judge(studio: "Studio", request: JudgementRequest, report: Report) -> Judgement:
    from rapback.engine.judging.judge import judge

    return judge(request)


ROUTES = [Route(JUDGEMENTS, _judge)]
