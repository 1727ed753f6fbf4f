"""How a handler tells the server that it needs no model for a while."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar

ASIDE: ContextVar[Callable[[], AbstractContextManager[object]]] = ContextVar(
    "aside", default=nullcontext
)


def stepping_aside() -> AbstractContextManager[object]:
    """Leave the model to other requests, as while waiting on the network. Hold no search."""
    return ASIDE.get()()
