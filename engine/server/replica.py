"""One engine of a fleet."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from pydantic import BaseModel

from rapback.engine.endpoints import routes
from rapback.engine.schemas.base import Progress, Request
from rapback.engine.schemas.errors import RapbackError
from rapback.engine.schemas.verses import Voices
from rapback.engine.server.cluster import narrow_replica_port
from rapback.engine.server.guards import presentable
from rapback.engine.server.jobs import Jobs
from rapback.engine.settings import EngineSettings
from rapback.engine.studio import Studio


class Replica:
    def __init__(self, settings: dict[str, Any]) -> None:
        narrow_replica_port()
        self._routes, self._jobs = routes(), Jobs(Studio(EngineSettings(**settings)))
        self._jobs.warm()

    async def voices(self) -> Voices:
        return await self._jobs.voices()

    async def run(self, path: str, request: Request) -> AsyncIterator[BaseModel | RapbackError]:
        """Give the news, then the answer or the fault. Raised, a fault would be logged by Ray."""
        news: asyncio.Queue[Progress | None] = asyncio.Queue()
        work = asyncio.create_task(self._jobs.run(self._routes[path], request, news.put_nowait))
        work.add_done_callback(lambda _: news.put_nowait(None))
        try:
            while progress := await news.get():
                yield progress
            yield presentable(error) if (error := work.exception()) else work.result()
        finally:
            work.cancel()
