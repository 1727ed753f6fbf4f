"""The engine that the bot runs for itself, as a child process on loopback."""

import asyncio
import logging
import os
import secrets
import socket
import subprocess
import sys
import time

log = logging.getLogger(__name__)

_LONGEST_PAUSE = 60
_NOT_THE_ENGINES = ("DISCORD_TOKEN", "RAPBACK_DATABASE_URL")


class OwnEngine:
    def __init__(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self._port}"
        self.token = secrets.token_urlsafe()
        self.process: subprocess.Popen[bytes] | None = None
        self._start_at = 0.0
        self._pause = 0.0

    def keep_running(self) -> None:
        """Start the engine if it is down, more slowly each time that it dies young."""
        moment = time.monotonic()
        if self.process and (status := self.process.poll()) is not None:
            self.process.communicate()
            self.process = None
            lasted = moment - self._start_at > _LONGEST_PAUSE
            self._pause = 0 if lasted else min(2 * self._pause + 1, _LONGEST_PAUSE)
            self._start_at = moment + self._pause
            log.warning("The engine exited with %s. Restarting it in %d s.", status, self._pause)
        if self.process is None and moment >= self._start_at:
            self._start_at = moment
            inherited = {k: v for k, v in os.environ.items() if k not in _NOT_THE_ENGINES}
            serve = ["serve", "--port", str(self._port), "--exit-with-stdin"]
            self.process = subprocess.Popen(
                [sys.executable, "-m", "rapback.cli", *serve],
                # The pipe closes however the bot ends, so even a killed bot leaves no orphan.
                stdin=subprocess.PIPE,
                env=inherited | {"RAPBACK_ENGINE_TOKEN": self.token},
            )
            log.info("Started the engine as process %d.", self.process.pid)

    def excuse(self) -> str:
        """Tell a user why the engine doesn't answer."""
        if self._pause > 1:
            return "My engine keeps stopping. Ask the bot's host to look at its log."
        return (
            "My engine is starting up, which takes a few minutes the first time. Try again shortly."
        )

    async def stop(self) -> None:
        if process := self.process:
            process.terminate()
            try:
                await asyncio.to_thread(process.communicate, timeout=10)
            except subprocess.TimeoutExpired:
                process.kill()
                await asyncio.to_thread(process.wait)
