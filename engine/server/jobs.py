"""Running requests off the event loop, with a queue, a deadline and cancellation."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from pydantic import BaseModel

from rapback.engine.endpoints import Route
from rapback.engine.schemas.base import Progress, Request
from rapback.engine.schemas.errors import TooSlowError
from rapback.engine.server.queue import FairQueue
from rapback.engine.studio import Studio

_LIGHT_WORKERS = 2
_LIGHT_QUEUE = 256


class _AbandonedError(BaseException):
    """Stops a worker whose answer is no longer wanted. No handler of faults should catch it."""


class Jobs:
    def __init__(self, studio: Studio) -> None:
        self._studio = studio
        # One heavy worker, since a model's step already uses every core.
        self.heavy = FairQueue(studio.settings.queue_size)
        self._lanes = {
            True: (self.heavy, ThreadPoolExecutor(1, "heavy")),
            False: (FairQueue(_LIGHT_QUEUE, _LIGHT_WORKERS), ThreadPoolExecutor(_LIGHT_WORKERS)),
        }

    async def run(
        self, route: Route[Any, Any], request: Request, tell: Callable[[Progress], None]
    ) -> BaseModel:
        """Answer a request. `tell` is called on the event loop, and first once it is admitted."""
        loop, abandoned = asyncio.get_running_loop(), threading.Event()
        queue, workers = self._lanes[route.heavy]
        told = Progress()

        def report(done: int, total: int) -> None:
            nonlocal told
            if abandoned.is_set():
                raise _AbandonedError
            if (done, total) != (told.done, told.total):
                loop.call_soon_threadsafe(tell, told := Progress(done=done, total=total))

        def moved(position: int) -> None:
            tell(Progress(position=position))

        try:
            async with (
                asyncio.timeout(self._studio.settings.deadline),
                queue.join(request.tenant, request.priority, moved) as turn,
            ):
                await turn.wait()
                tell(Progress())
                return await loop.run_in_executor(
                    workers, route.handle, self._studio, request, report
                )
        except TimeoutError:
            raise TooSlowError("That took too long. Try a shorter verse, or less effort.") from None
        finally:
            abandoned.set()

    def close(self) -> None:
        for _, workers in self._lanes.values():
            workers.shutdown(wait=False, cancel_futures=True)
