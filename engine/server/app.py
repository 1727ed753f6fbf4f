"""The engine's HTTP routes."""

import asyncio
import json
from contextlib import suppress
from typing import Any

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel

from rapback.engine.endpoints import Route, routes
from rapback.engine.schemas.base import HEARTBEAT, Progress, Request
from rapback.engine.schemas.errors import UnavailableError
from rapback.engine.schemas.verses import VOICES_PATH
from rapback.engine.server.guards import MAX_BODY, authorise, describe, faults_as_json
from rapback.engine.server.jobs import Workforce
from rapback.engine.server.metrics import Metrics
from rapback.engine.settings import EngineSettings


class Api:
    def __init__(self, settings: EngineSettings, workforce: Workforce) -> None:
        self._settings, self._workforce = settings, workforce
        self.refusal: str | None = "The engine is still loading its model. Try again in a minute."
        """Why no work is taken just now."""
        self._counts, self._routes = Metrics(), routes()

    def app(self) -> web.Application:
        secret = self._settings.engine_token
        guards = [faults_as_json, authorise(secret.get_secret_value() if secret else None)]
        app = web.Application(client_max_size=MAX_BODY, middlewares=guards)
        app.add_routes(web.post(path, self._post) for path in self._routes)
        app.router.add_get("/healthz", self._health)
        app.router.add_get("/metrics", self._metrics)
        app.router.add_get(VOICES_PATH, self._voices)
        app.on_cleanup.append(self._close)
        return app

    async def _close(self, _: web.Application) -> None:
        self._workforce.close()

    def _check_ready(self) -> None:
        if self.refusal:
            raise UnavailableError(self.refusal)

    async def _health(self, _: web.Request) -> web.Response:
        self._check_ready()
        await self._workforce.check()
        return web.json_response({"status": "ready"})

    async def _metrics(self, _: web.Request) -> web.Response:
        body = generate_latest(self._counts.registry)
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})

    async def _voices(self, _: web.Request) -> web.Response:
        self._check_ready()
        voices = await self._workforce.voices()
        return web.json_response(text=voices.model_dump_json())

    async def _post(self, http: web.Request) -> web.StreamResponse:
        route = self._routes[http.path]
        if (http.content_length or 0) > MAX_BODY:
            raise web.HTTPRequestEntityTooLarge(MAX_BODY, http.content_length or 0)
        request = route.endpoint.request.model_validate_json(await http.read() or b"{}")
        self._check_ready()
        news: asyncio.Queue[Progress | None] = asyncio.Queue()
        work = asyncio.create_task(self._answer(route, request, news))
        try:
            # A refusal comes before any news, and so keeps its own status.
            if "text/event-stream" in http.headers.get("Accept", "") and (
                first := await news.get()
            ):
                return await _stream(http, first, news, work)
            return web.json_response(text=(await work).model_dump_json())
        finally:
            work.cancel()

    async def _answer(
        self, route: Route[Any, Any], request: Request, news: asyncio.Queue[Progress | None]
    ) -> BaseModel:
        try:
            with self._counts.watching(route.endpoint.path, route.heavy) as count:

                def tell(progress: Progress) -> None:
                    count(progress)
                    news.put_nowait(progress)

                return await self._workforce.run(route, request, tell)
        finally:
            news.put_nowait(None)


async def _stream(
    http: web.Request,
    progress: Progress | None,
    news: asyncio.Queue[Progress | None],
    work: asyncio.Task[BaseModel],
) -> web.StreamResponse:
    headers = {"Content-Type": "text/event-stream", "Cache-Control": "no-cache"}
    response = web.StreamResponse(headers=headers)

    async def send(event: str, data: str) -> None:
        await response.write(f"event: {event}\ndata: {data}\n\n".encode())

    async def next_news() -> Progress | None:
        while True:
            try:
                async with asyncio.timeout(HEARTBEAT):
                    return await news.get()
            except TimeoutError:
                await response.write(b":\n\n")

    with suppress(ConnectionError):
        await response.prepare(http)
        while progress:
            await send("queued" if progress.position else "progress", progress.model_dump_json())
            progress = await next_news()
        try:
            event, data = "result", (await work).model_dump_json()
        except Exception as error:
            event, data = "error", json.dumps(describe(error)[1])
        await send(event, data)
    return response
