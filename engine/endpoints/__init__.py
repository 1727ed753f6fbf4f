"""What the engine does, a module a feature, each with a list of `ROUTES`.

The server and the command line both answer requests through these.
"""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic

from rapback.engine.schemas.base import Answered, Asked, Endpoint

if TYPE_CHECKING:
    from rapback.engine.studio import Studio

Report = Callable[[int, int], None]
"""Takes the parts done and the parts in all. It raises if the work is no longer wanted."""


@dataclass(frozen=True)
class Route(Generic[Asked, Answered]):
    endpoint: Endpoint[Asked, Answered]
    handle: Callable[["Studio", Asked, Report], Answered]
    """Blocks, so the server calls it in a worker thread."""
    heavy: bool = False
    """Heavy work waits its turn in the queue; light work never waits behind it."""
    check: Callable[["Studio", Asked], object] = lambda studio, request: None
    """Refuses a bad request before it queues. It runs on the event loop, so it must be quick."""


def routes() -> dict[str, Route[Any, Any]]:
    modules = (
        importlib.import_module(f"{__name__}.{module.name}")
        for module in pkgutil.iter_modules(__path__)
    )
    return {route.endpoint.path: route for module in modules for route in module.ROUTES}
