import pytest
from kit.fixtures import *  # noqa: F403

from rapback.engine.judging.judge import judge
from rapback.engine.schemas.judgements import JudgementRequest


@pytest.fixture
def ring(club, scripted):
    """A `Club` whose engine writes to a script, and judges for real."""
    scripted.answers["/v1/judgements"] = lambda body: judge(JudgementRequest(**body))
    judge(JudgementRequest(first="load it now", second="not in a timed step"))
    return club
