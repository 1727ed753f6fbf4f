"""Guessing how much work a request is, for the queue to order by."""

from rapback.engine.schemas.base import Request
from rapback.engine.schemas.verses import VerseRequest

_EFFORTS = {"fast": 0.3, "normal": 1.0, "best": 2.5}
_NARROWING = 0.8
"""The search narrows as a verse grows, so twice the lines are less than twice the work."""
_QUATRAIN = 4
_SHORT_TEXT = 4000


def heavy_work(request: Request) -> float:
    """In default quatrains. A request with no `effort`, such as a performance, counts as fast."""
    effort = _EFFORTS[getattr(request, "effort", "fast")]
    return effort * (max(1, _lines(request)) / _QUATRAIN) ** _NARROWING


def light_work(request: Request) -> float:
    """In long messages."""
    texts = (value for _, value in request if isinstance(value, str))
    return 0.05 + sum(map(len, texts)) / _SHORT_TEXT


def _lines(request: Request) -> int:
    if isinstance(request, VerseRequest):
        return len(request.scheme) * request.stanzas - len(request.own_lines())
    if getattr(request, "redo", None):
        return 1
    text = getattr(request, "text", None)
    if text is None or hasattr(request, "rounds"):  # A reply is as long whatever it answers.
        return _QUATRAIN
    return sum(bool(row.strip()) for row in text.replace(" / ", "\n").splitlines())
