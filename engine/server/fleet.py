"""Answering from replicas on Ray Serve. The API stays in this process, and they run its jobs."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel
from ray import serve
from ray.exceptions import RayError
from ray.serve.exceptions import BackPressureError, RayServeException
from ray.serve.handle import DeploymentHandle

from rapback.engine.endpoints import Route
from rapback.engine.schemas.base import Progress, Request
from rapback.engine.schemas.errors import BusyError, RapbackError, SetupError, UnavailableError
from rapback.engine.schemas.verses import Voices
from rapback.engine.server import cluster
from rapback.engine.server.jobs import CPU_SEATS, GPU_SEATS, LIGHT_QUEUE, Tell, within
from rapback.engine.server.queue import BUSY
from rapback.engine.server.replica import Replica
from rapback.engine.settings import EngineSettings

log = logging.getLogger(__name__)

_LOST = (RayError, RayServeException)
_PROMPTLY = 5
_NO_REPLICA = "No replica of the engine is running. Try again in a minute."


@dataclass(frozen=True)
class Plan:
    least: int
    most: int
    address: str | None = None
    """A running cluster's. By default one is started on this machine."""
    cpus: int = 2
    gpus: int = 0
    """For each replica."""


class Fleet:
    _replicas: DeploymentHandle[Any]

    def __init__(self, settings: EngineSettings, plan: Plan, name: str) -> None:
        self._settings, self._plan, self._name = settings, plan, name
        # On Linux, Ray's processes end with the thread that started them, so this one is kept.
        self._parent = ThreadPoolExecutor(1, "ray")

    def warm(self) -> None:
        plan, settings = self._plan, self._settings
        if plan.address:
            cluster.join(plan.address)
        else:
            self._parent.submit(
                cluster.start, plan.most * plan.cpus, plan.least * plan.gpus
            ).result()
        serve.start(proxy_location="Disabled")
        seats = settings.seats or (GPU_SEATS if plan.gpus else CPU_SEATS)
        deployment = serve.deployment(
            Replica,
            ray_actor_options={"num_cpus": plan.cpus, "num_gpus": plan.gpus},
            autoscaling_config={
                "min_replicas": plan.least,
                "max_replicas": plan.most,
                "target_ongoing_requests": seats,
                "upscale_delay_s": 10,
            },
            # Requests wait in the replicas' own queues, which are fair. Ray's is not.
            max_ongoing_requests=settings.queue_size + seats + LIGHT_QUEUE,
            max_queued_requests=settings.queue_size + LIGHT_QUEUE,
            graceful_shutdown_timeout_s=settings.deadline,
            max_constructor_retry_count=3,
            logging_config={"enable_access_log": False},
        )
        # Only what the host has set, since default folders differ between machines.
        chosen = settings.model_dump(exclude_unset=True, exclude={"engine_token", "guest"})
        chosen["guest"] = settings.guest
        try:
            self._replicas = serve.run(deployment.bind(chosen), name=self._name, route_prefix=None)
        except RuntimeError as error:
            cause = str(error).strip().splitlines()[-1]
            raise SetupError(f"The replicas could not start. {cause}") from error

    async def check(self) -> None:
        await self.voices()

    async def voices(self) -> Voices:
        for _ in range(2):
            try:
                async with asyncio.timeout(_PROMPTLY):
                    return await self._replicas.voices.remote()
            except _LOST:
                continue
            except TimeoutError:
                break
        raise UnavailableError(_NO_REPLICA)

    async def run(self, route: Route[Any, Any], request: Request, tell: Tell) -> BaseModel:
        async with within(self._settings.deadline):
            # Only once more, or a request that kills replicas would kill them all.
            for _ in range(2):
                try:
                    return await self._ask(route, request, tell)
                except BackPressureError:
                    raise BusyError(BUSY) from None
                except _LOST as error:
                    log.warning("A replica was lost with a request: %s.", type(error).__name__)
        raise UnavailableError("The engine stopped before it had answered. Try again.")

    async def _ask(self, route: Route[Any, Any], request: Request, tell: Tell) -> BaseModel:
        news: Any = self._replicas.options(stream=True).run.remote(route.endpoint.path, request)
        try:
            while isinstance(item := await anext(news), Progress):
                tell(item)
        except asyncio.CancelledError:
            news.cancel()
            raise
        if isinstance(item, RapbackError):
            raise item
        return item

    def close(self) -> None:
        cluster.leave(self._name if self._plan.address else None)
