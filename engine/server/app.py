"""The engine's HTTP routes."""

import asyncio
import json
import time
from contextlib import suppress
from typing import Any

from aiohttp import web
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from pydantic import BaseModel

from rapback.engine.endpoints import Route, routes
from rapback.engine.schemas.base import Progress, Request
from rapback.engine.schemas.errors import UnavailableError
from rapback.engine.schemas.verses import VOICES_PATH, Voices
from rapback.engine.server.guards import MAX_BODY, authorise, describe, faults_as_json
from rapback.engine.server.jobs import Jobs
from rapback.engine.studio import Studio

_SECONDS = (0.01, 0.1, 0.5, 1, 2, 4, 8, 16, 32, 64, 128, 300)


class Api:
    def __init__(self, studio: Studio) -> None:
        self._studio, self._jobs = studio, Jobs(studio)
        self.refusal: str | None = "The engine is still loading its model. Try again in a minute."
        """Why no work is taken just now."""
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        depth = Gauge("rapback_queue_waiting", "Heavy requests waiting", registry=registry)
        depth.set_function(self._jobs.heavy.__len__)
        self._seconds = Histogram(
            "rapback_request_seconds",
            "From arrival to answer",
            ["path"],
            buckets=_SECONDS,
            registry=registry,
        )
        self._failures = Counter(
            "rapback_failures", "Requests left unanswered", ["path", "cause"], registry=registry
        )
        self._routes = routes()

    def app(self) -> web.Application:
        secret = self._studio.settings.engine_token
        guards = [faults_as_json, authorise(secret.get_secret_value() if secret else None)]
        app = web.Application(client_max_size=MAX_BODY, middlewares=guards)
        app.add_routes(web.post(path, self._post) for path in self._routes)
        app.router.add_get("/healthz", self._health)
        app.router.add_get("/metrics", self._metrics)
        app.router.add_get(VOICES_PATH, self._voices)
        app.on_cleanup.append(self._close)
        return app

    async def _close(self, _: web.Application) -> None:
        self._jobs.close()

    def _check_ready(self) -> None:
        if self.refusal:
            raise UnavailableError(self.refusal)

    async def _health(self, _: web.Request) -> web.Response:
        self._check_ready()
        return web.json_response({"status": "ready"})

    async def _metrics(self, _: web.Request) -> web.Response:
        body = generate_latest(self._registry)
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})

    async def _voices(self, _: web.Request) -> web.Response:
        self._check_ready()
        voices = Voices(voices=[voice.info for voice in self._studio.offered()])
        return web.json_response(text=voices.model_dump_json())

    async def _post(self, http: web.Request) -> web.StreamResponse:
        route = self._routes[http.path]
        if (http.content_length or 0) > MAX_BODY:
            raise web.HTTPRequestEntityTooLarge(MAX_BODY, http.content_length or 0)
        request = route.endpoint.request.model_validate_json(await http.read() or b"{}")
        self._check_ready()
        route.check(self._studio, request)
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
        began, path = time.monotonic(), route.endpoint.path
        try:
            answer = await self._jobs.run(route, request, news.put_nowait)
        except BaseException as error:
            cause = "left" if isinstance(error, asyncio.CancelledError) else "failed"
            self._failures.labels(path, getattr(error, "code", cause)).inc()
            raise
        finally:
            news.put_nowait(None)
        self._seconds.labels(path).observe(time.monotonic() - began)
        return answer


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

    with suppress(ConnectionError):
        await response.prepare(http)
        while progress:
            await send("queued" if progress.position else "progress", progress.model_dump_json())
            progress = await news.get()
        try:
            event, data = "result", (await work).model_dump_json()
        except Exception as error:
            event, data = "error", json.dumps(describe(error)[1])
        await send(event, data)
    return response
