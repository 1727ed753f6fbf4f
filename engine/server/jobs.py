"""Running requests off the event loop, with a queue, a deadline and cancellation."""

import asyncio
import gc
import time
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager
from contextvars import Context
from functools import cached_property
from typing import Any, Protocol

from pydantic import BaseModel

from rapback.engine.endpoints import Route
from rapback.engine.schemas.base import Progress, Request
from rapback.engine.schemas.errors import BusyError, TooSlowError
from rapback.engine.schemas.verses import Voices
from rapback.engine.server.aside import ASIDE
from rapback.engine.server.queue import FairQueue, Ticket
from rapback.engine.server.work import heavy_work, light_work
from rapback.engine.studio import Studio

Tell = Callable[[Progress], None]

LIGHT_QUEUE = 256
_LIGHT_WORKERS = 2
CPU_SEATS, GPU_SEATS = 3, 16
_GPU_MEMORY_A_SEAT = 2 * 10**9


class Workforce(Protocol):
    """What answers for the API: this process's `Jobs`, or a fleet of replicas."""

    def warm(self) -> None:
        """Block until verses can be served."""

    async def check(self) -> None:
        """Raise `UnavailableError` if they no longer can."""

    async def voices(self) -> Voices: ...

    async def run(self, route: Route[Any, Any], request: Request, tell: Tell) -> BaseModel:
        """Answer a request. `tell` is called on the event loop, and first once it is admitted."""

    def close(self) -> None: ...


@asynccontextmanager
async def within(seconds: float) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise TooSlowError("That took too long. Try a shorter verse, or less effort.") from None


class Jobs:
    def __init__(self, studio: Studio) -> None:
        self._studio = studio
        self._light = FairQueue(LIGHT_QUEUE, _LIGHT_WORKERS, _LIGHT_WORKERS)
        # A paused request keeps its thread. The queues bound them, and an idle one is reused.
        most = studio.settings.queue_size + (studio.settings.seats or GPU_SEATS)
        self._threads = {
            True: ThreadPoolExecutor(most, "heavy"),
            False: ThreadPoolExecutor(_LIGHT_WORKERS, "light"),
        }

    @cached_property
    def _heavy(self) -> FairQueue:
        import torch

        from rapback.engine.model.loading import choose_device

        settings = self._studio.settings
        device = choose_device(settings.device)
        if device.type != "cuda":
            # One at a time, since a model's step already uses every core.
            return FairQueue(settings.queue_size, 1, settings.seats or CPU_SEATS)
        room = torch.cuda.get_device_properties(device).total_memory // _GPU_MEMORY_A_SEAT
        seats = settings.seats or min(max(room, CPU_SEATS), GPU_SEATS)
        return FairQueue(settings.queue_size, seats, seats)

    def warm(self) -> None:
        self._studio.warm()
        # Walking torch and the lexicons, each full collection would stall every request.
        gc.collect()
        gc.freeze()

    async def check(self) -> None:
        """Once warm, always ready."""

    async def voices(self) -> Voices:
        return Voices(voices=self._studio.listing())

    async def run(self, route: Route[Any, Any], request: Request, tell: Tell) -> BaseModel:
        route.check(self._studio, request)
        loop, seconds = asyncio.get_running_loop(), self._studio.settings.deadline
        news: asyncio.Queue[int | BusyError] = asyncio.Queue()

        def hear(item: int | BusyError) -> None:
            loop.call_soon_threadsafe(news.put_nowait, item)

        def pass_on(progress: Progress) -> None:
            loop.call_soon_threadsafe(tell, progress)

        queue, work = (self._heavy, heavy_work) if route.heavy else (self._light, light_work)
        deadline = time.monotonic() + seconds
        ticket = Ticket(request.tenant, work(request), hear, request.priority, deadline)
        queue.join(ticket)
        started = None
        try:
            async with within(seconds):
                while item := await news.get():
                    if isinstance(item, BusyError):
                        raise item
                    tell(Progress(position=item))
                tell(Progress())
                job = _Job(queue, ticket, pass_on)
                started = self._threads[route.heavy].submit(
                    Context().run, job.run, route, self._studio, request
                )
                return await asyncio.wrap_future(started)
        finally:
            queue.abandon(ticket)
            # A worker leaves by itself: it has the model until its step ends.
            if started is None or started.cancel():
                queue.leave(ticket)

    def close(self) -> None:
        for threads in self._threads.values():
            threads.shutdown(wait=False, cancel_futures=True)


class _Job:
    """A request in its worker thread."""

    def __init__(self, queue: FairQueue, ticket: Ticket, tell: Tell) -> None:
        self._queue, self._ticket, self._tell = queue, ticket, tell
        self._told = Progress()

    def run(self, route: Route[Any, Any], studio: Studio, request: Request) -> BaseModel:
        ASIDE.set(self._aside)
        answer = None
        try:
            answer = route.handle(studio, request, self._report)
            return answer
        finally:
            self._queue.leave(self._ticket, finished=answer is not None)

    def _report(self, done: int, total: int) -> None:
        before = self._told
        # Going back to write a block again ends a line too.
        parts = 0 if done == before.done else max(1, done - before.done)
        self._queue.step(self._ticket, self._ticket.work * parts / max(total, 1))
        if (done, total) != (before.done, before.total):
            self._told = Progress(done=done, total=total)
            self._tell(self._told)

    @contextmanager
    def _aside(self) -> Iterator[None]:
        self._queue.set_aside(self._ticket, True)
        try:
            yield
        finally:
            self._queue.set_aside(self._ticket, False)
            self._queue.step(self._ticket)
