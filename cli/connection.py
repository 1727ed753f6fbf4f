"""How a command reaches the engine: the one at RAPBACK_ENGINE_URL, or its own, in process."""

import asyncio
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from rapback.engine.endpoints import routes
from rapback.engine.schemas.base import Answered, Asked, Endpoint, Progress
from rapback.engine.settings import EngineSettings

if TYPE_CHECKING:
    from rapback.engine.studio import Studio


class Connection:
    def __init__(self) -> None:
        self.settings = EngineSettings()

    @cached_property
    def _studio(self) -> "Studio":
        from rapback.engine.studio import Studio

        return Studio(self.settings)

    def ask(
        self,
        endpoint: Endpoint[Asked, Answered],
        request: Asked,
        on_progress: Callable[[Progress], None] = lambda _: None,
    ) -> Answered:
        """Block until the engine answers. Call it outside any event loop."""
        if url := self.settings.engine_url:
            return asyncio.run(self._ask_remote(url, endpoint, request, on_progress))
        return routes()[endpoint.path].handle(
            self._studio, request, lambda done, total: on_progress(Progress(done=done, total=total))
        )

    async def _ask_remote(
        self,
        url: str,
        endpoint: Endpoint[Asked, Answered],
        request: Asked,
        on_progress: Callable[[Progress], None],
    ) -> Answered:
        from rapback.engine.client import EngineClient

        async def relay(progress: Progress) -> None:
            on_progress(progress)

        token = self.settings.engine_token
        async with EngineClient(url, token.get_secret_value() if token else None) as client:
            return await client.ask(endpoint, request, relay)
