"""The server's life: bind, load, serve, stop."""

import asyncio
import ipaddress
import logging
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress

from aiohttp import web

from rapback.engine.schemas.errors import SetupError
from rapback.engine.server.app import Api
from rapback.engine.server.jobs import Jobs, Workforce
from rapback.engine.settings import EngineSettings
from rapback.engine.studio import Studio

log = logging.getLogger(__name__)

_GRACE = 8
"""Seconds that requests in hand get to finish: less than the ten that Docker allows."""


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


async def serve(
    settings: EngineSettings,
    host: str,
    port: int,
    stop: asyncio.Event,
    workforce: Workforce | None = None,
) -> bool:
    """Serve until `stop` is set. Say whether the models had loaded by then."""
    if not _is_loopback(host) and not settings.engine_token:
        raise SetupError(f"Set RAPBACK_ENGINE_TOKEN to serve on {host}, which others can reach.")
    workforce = workforce or Jobs(Studio(settings))
    api = Api(settings, workforce)
    # aiohttp waits out its timeout twice before it cancels a handler.
    runner = web.AppRunner(
        api.app(), handler_cancellation=True, shutdown_timeout=_GRACE / 2, access_log=None
    )
    await runner.setup()
    stopped: asyncio.Future[object] = asyncio.ensure_future(stop.wait())
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            raise SetupError(f"Can't listen on {host}:{port}: {error.strerror}.") from error
        log.info("Loading the models")
        warming = _in_background(workforce.warm)
        await asyncio.wait([warming, stopped], return_when=asyncio.FIRST_COMPLETED)
        if not stop.is_set():
            warming.result()
            api.refusal = None
            log.info("Ready on http://%s:%d", host, runner.addresses[0][1])
            await stopped
        return warming.done()
    finally:
        api.refusal = "The engine is stopping. Try again in a minute."
        stopped.cancel()
        await runner.cleanup()


async def serve_until_told(
    settings: EngineSettings,
    host: str,
    port: int,
    exit_with_stdin: bool,
    workforce: Workforce | None = None,
) -> None:
    """Serve until a signal comes or, if asked, until the parent closes standard input."""
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        with suppress(NotImplementedError):  # On Windows, Ctrl-C cancels the task instead.
            loop.add_signal_handler(number, stop.set)
    if exit_with_stdin:
        _in_background(_drain_stdin).add_done_callback(lambda _: stop.set())
    if not await serve(settings, host, port, stop, workforce):
        # Python would wait for the hub's threads to finish a download, which resumes anyway.
        os._exit(0)


def _drain_stdin() -> None:
    while os.read(0, 1024):
        pass


def _in_background(work: Callable[[], object]) -> asyncio.Future[object]:
    """Run in a daemon thread: a download or a read must not hold up the exit."""
    done: Future[object] = Future()

    def run() -> None:
        done.set_running_or_notify_cancel()
        try:
            done.set_result(work())
        except Exception as error:
            done.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return asyncio.wrap_future(done)
