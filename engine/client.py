"""The engine's HTTP client."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Self

import aiohttp

from rapback.engine.schemas.base import Answered, Asked, Endpoint, Progress
from rapback.engine.schemas.errors import RapbackError, TooSlowError, UnavailableError, from_wire
from rapback.engine.schemas.verses import VOICES_PATH, VoiceInfo, Voices

OnProgress = Callable[[Progress], Awaitable[None]]

# An event is one line, and a performance carries its audio in it.
_LONGEST_EVENT = 2**24


class EngineClient:
    """Asks an engine, and raises only `RapbackError`. Make it inside the event loop."""

    def __init__(self, url: str, token: str | None = None, timeout: float = 600) -> None:
        self._url = url.rstrip("/")
        self._session = aiohttp.ClientSession(
            headers={"Authorization": f"Bearer {token}"} if token else None,
            timeout=aiohttp.ClientTimeout(total=timeout, sock_connect=10),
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
        """Send a request, and pass on its place in the queue and its progress."""
        body = request.model_dump_json(exclude_defaults=True)
        async with self._call("POST", endpoint.path, body) as response:
            event = b""
            async for row in response.content:
                field, _, value = row.rstrip().partition(b": ")
                if field == b"event":
                    event = value
                elif field != b"data":
                    continue
                elif event == b"result":
                    return endpoint.answer.model_validate_json(value)
                elif event == b"error":
                    raise _error(value)
                elif on_progress:
                    await on_progress(Progress.model_validate_json(value))
        raise UnavailableError("The engine stopped before it had answered. Try again.")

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
                if not response.ok:
                    raise _error(await response.read())
                yield response
        except (aiohttp.ClientError, aiohttp.ConnectionTimeoutError) as error:
            raise UnavailableError("The engine can't be reached. Try again in a minute.") from error
        except TimeoutError as error:
            raise TooSlowError("The engine took too long. Try a shorter verse.") from error


def _error(body: bytes) -> RapbackError:
    try:
        fault = json.loads(body)
        return from_wire(fault["code"], fault["error"])
    except (ValueError, KeyError, TypeError):
        return UnavailableError("Something other than the engine answered. Check its address.")
