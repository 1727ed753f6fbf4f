"""The engine's HTTP client."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Self

import aiohttp

from rapback.engine.schemas.base import HEARTBEAT, Answered, Asked, Endpoint, Progress
from rapback.engine.schemas.errors import RapbackError, TooSlowError, UnavailableError, from_wire
from rapback.engine.schemas.verses import VOICES_PATH, VoiceInfo, Voices

OnProgress = Callable[[Progress], Awaitable[None]]

# An event is one line, and a performance carries its audio in it.
_LONGEST_EVENT = 2**24
_SECONDS_BETWEEN_LOOKS = 0.5
_BROKEN = (aiohttp.ClientConnectionError, aiohttp.ClientPayloadError)
_NEVER_REACHED = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError)
_STOPPED = "The engine stopped before it had answered. Try again."


class _LostError(UnavailableError):
    """The engine took a request, and went away with it."""


class EngineClient:
    """Asks an engine, and raises only `RapbackError`. Make it inside the event loop."""

    def __init__(
        self, url: str, token: str | None = None, timeout: float = 600, patience: float = 60
    ) -> None:
        """`patience` is the seconds that an engine gets to come back, if it dies mid-request."""
        self._url, self._patience = url.rstrip("/"), patience
        self._session = aiohttp.ClientSession(
            headers={"Authorization": f"Bearer {token}"} if token else None,
            timeout=aiohttp.ClientTimeout(total=timeout, sock_connect=10, sock_read=6 * HEARTBEAT),
            # The engine's queue is the limit: a second one here would hide a user's place in it.
            # A kept connection may be to an engine that has since been restarted.
            connector=aiohttp.TCPConnector(limit=0, force_close=True),
            read_bufsize=_LONGEST_EVENT,
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._session.close()

    async def ask(
        self,
        endpoint: Endpoint[Asked, Answered],
        request: Asked,
        on_progress: OnProgress | None = None,
    ) -> Answered:
        """Send a request, and pass on its place in the queue and its progress.

        If the engine dies with it, it is sent again, but only once: it may be what killed it.
        """
        try:
            return await self._ask(endpoint, request, on_progress)
        except _LostError:
            if not await self._comes_back():
                raise
        return await self._ask(endpoint, request, on_progress)

    async def _comes_back(self) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(self._patience):
                while not await self.healthy():  # noqa: ASYNC110 - another process has no event
                    await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
                return True
        return False

    async def _ask(
        self, endpoint: Endpoint[Asked, Answered], request: Asked, on_progress: OnProgress | None
    ) -> Answered:
        body = request.model_dump_json(exclude_defaults=True)
        async with self._call("POST", endpoint.path, body) as response:
            event = b""
            async for row in response.content:
                field, _, value = row.rstrip().partition(b": ")
                if field == b"event":
                    event = value
                elif field != b"data" or not row.endswith(b"\n"):
                    continue
                elif event == b"result":
                    return endpoint.answer.model_validate_json(value)
                elif event == b"error":
                    raise _error(value)
                elif on_progress:
                    await on_progress(Progress.model_validate_json(value))
        raise _LostError(_STOPPED)

    async def voices(self) -> list[VoiceInfo]:
        async with self._call("GET", VOICES_PATH) as response:
            return Voices.model_validate_json(await response.read()).voices

    async def healthy(self) -> bool:
        try:
            async with self._call("GET", "/healthz"):
                return True
        except RapbackError:
            return False

    @asynccontextmanager
    async def _call(
        self, method: str, path: str, body: str | None = None
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        headers = {"Accept": "text/event-stream", "Content-Type": "application/json"}
        try:
            async with self._session.request(
                method, self._url + path, data=body, headers=headers
            ) as response:
                if response.status == 502:  # A proxy's word for it.
                    raise _LostError(_STOPPED)
                if not response.ok:
                    raise _error(await response.read())
                yield response
        except aiohttp.ClientError as error:
            if isinstance(error, _BROKEN) and not isinstance(error, _NEVER_REACHED):
                raise _LostError(_STOPPED) from error
            raise UnavailableError("The engine can't be reached. Try again in a minute.") from error
        except TimeoutError as error:
            raise TooSlowError("The engine took too long. Try a shorter verse.") from error


def _error(body: bytes) -> RapbackError:
    try:
        fault = json.loads(body)
        return from_wire(fault["code"], fault["error"])
    except (ValueError, KeyError, TypeError):
        return UnavailableError("Something other than the engine answered. Check its address.")
