"""Calling a chat endpoint, within a verse's calls and time and the day's allowance."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import aiohttp

from rapback.engine.guest.allowance import take_call
from rapback.engine.guest.completions import BUSY, DOWN, GuestError, read_completion, retry_after
from rapback.engine.guest.settings import GuestSettings

log = logging.getLogger(__name__)

Messages = Sequence[dict[str, str]]

_PATH = "/chat/completions"
_TOKENS_A_LINE = 20
_TEMPERATURE = 0.8
_LARGEST_ANSWER = 2**20
_RETRIES = 2
_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 10
"""A user is waiting, so past this the local voice is the better answer."""
_REST = 30
"""Seconds for which an endpoint that timed out is left alone."""
_LONGEST_REST = 3600
_HEARTBEAT = 0.05
_SLOW = "took too long"
# Hosted reasoning models refuse `max_tokens` by naming its successor, and some refuse the others.
_FUSSY = ("max_completion_tokens", "temperature", "seed")


class Chat:
    """An endpoint, and what has been learnt of it."""

    def __init__(self, settings: GuestSettings, tally: Path) -> None:
        self.settings, self.tally = settings, tally
        self.fusses: set[str] = set()
        self.rest_until, self.rest_excuse = 0.0, BUSY
        parts = urlsplit(str(settings.url))
        path = parts.path.rstrip("/").removesuffix(_PATH) if parts.path.strip("/") else "/v1"
        self.url = parts._replace(path=path + _PATH).geturl()

    def rest(self, seconds: float, excuse: str) -> None:
        if (until := time.monotonic() + min(seconds, _LONGEST_REST)) > self.rest_until:
            self.rest_until, self.rest_excuse = until, excuse


class Visit:
    """The calls for one verse. `heartbeat` is called while they wait, and raises to end them."""

    def __init__(self, chat: Chat, lines: int, seed: int, heartbeat: Callable[[], None]) -> None:
        self._chat, self._seed, self._heartbeat = chat, seed, heartbeat
        self._tokens = _TOKENS_A_LINE * lines + chat.settings.spare_tokens
        self._calls = self._answers = 0
        self._ends = time.monotonic() + chat.settings.timeout

    def ask(self, messages: Messages, count: int = 1) -> list[str]:
        """Give the answers that came, or raise `GuestError` if none did.

        Each is a call of its own, since many servers ignore or refuse `n`.
        """
        results = asyncio.run(self._gather(messages, count))
        errors = [each for each in results if isinstance(each, GuestError)]
        for cause in dict.fromkeys(map(str, errors)):
            log.warning("No draft from the guest: %s.", cause)
        if len(errors) == count:
            raise errors[0]
        return [each for each in results if isinstance(each, str)]

    async def _gather(self, messages: Messages, count: int) -> list[str | GuestError]:
        key = self._chat.settings.key
        async with aiohttp.ClientSession(
            headers={"Authorization": f"Bearer {key.get_secret_value().strip()}"} if key else None,
            timeout=aiohttp.ClientTimeout(sock_connect=5),
        ) as http:
            calls = [asyncio.create_task(self._answer(http, messages)) for _ in range(count)]
            try:
                self._heartbeat()
                while (await asyncio.wait(calls, timeout=_HEARTBEAT))[1]:
                    self._heartbeat()
            finally:
                for call in calls:
                    call.cancel()
                await asyncio.wait(calls)
        return [call.result() for call in calls]

    async def _answer(self, http: aiohttp.ClientSession, messages: Messages) -> str | GuestError:
        try:
            async with asyncio.timeout(self._ends - time.monotonic()):
                return await self._persist(http, messages)
        except GuestError as error:
            return error
        except TimeoutError:
            if not self._answers:
                self._chat.rest(_REST, _SLOW)
            return GuestError(_SLOW, "no answer within RAPBACK_GUEST_TIMEOUT")

    async def _persist(self, http: aiohttp.ClientSession, messages: Messages) -> str:
        chat, retries, pause = self._chat, 0, 0.0
        while True:
            await self._wait(pause)
            self._take_call()
            fusses = set(chat.fusses)
            status, body, asked = await self._post(http, self._body(messages))
            named = {name for name in _FUSSY if name.encode() in body} - fusses
            if status in (400, 422) and named:
                chat.fusses |= named
                continue
            try:
                text = read_completion(status, body)
            except GuestError as error:
                if error.passing and asked is not None:
                    chat.rest(asked, error.excuse)
                if not error.passing or retries == _RETRIES:
                    raise
                pause = _FIRST_PAUSE * 2**retries if asked is None else 0
                retries += 1
            else:
                self._answers += 1
                return text

    async def _wait(self, pause: float) -> None:
        chat, moment = self._chat, time.monotonic()
        if moment >= self._ends:
            raise GuestError(_SLOW, "no time is left of RAPBACK_GUEST_TIMEOUT")
        if (rest := chat.rest_until - moment) > min(_LONGEST_PAUSE, self._ends - moment):
            raise GuestError(chat.rest_excuse, f"it is left alone for {rest:.0f} s more")
        if max(pause, rest) > 0:
            await asyncio.sleep(max(pause, rest))

    def _take_call(self) -> None:
        settings = self._chat.settings
        if self._calls >= settings.calls_per_verse:
            raise GuestError("used up its calls", "RAPBACK_GUEST_CALLS_PER_VERSE is reached")
        try:
            allowed = take_call(self._chat.tally, settings.calls_per_day)
        except OSError:
            raise GuestError(DOWN, "calls can't be counted in RAPBACK_CACHE_DIR") from None
        if not allowed:
            raise GuestError("is done for today", "RAPBACK_GUEST_CALLS_PER_DAY is reached")
        self._calls += 1

    def _body(self, messages: Messages) -> dict[str, Any]:
        fusses = self._chat.fusses
        limit = "max_completion_tokens" if "max_completion_tokens" in fusses else "max_tokens"
        wishes = {"temperature": _TEMPERATURE, "seed": (self._seed * 97 + self._calls) % 2**31}
        return {
            "model": self._chat.settings.model,
            "messages": messages,
            "stream": False,
            limit: self._tokens,
            **{name: value for name, value in wishes.items() if name not in fusses},
        }

    async def _post(
        self, http: aiohttp.ClientSession, request: dict[str, Any]
    ) -> tuple[int, bytes, float | None]:
        try:
            # A redirect would carry users' words to an address that the host didn't choose.
            async with http.post(self._chat.url, json=request, allow_redirects=False) as response:
                body = bytearray()
                async for chunk in response.content.iter_any():
                    body += chunk
                    if len(body) > _LARGEST_ANSWER:
                        raise GuestError(DOWN, "the answer is over 1 MiB")
                return response.status, bytes(body), retry_after(response.headers)
        except aiohttp.ClientError as error:
            # Its own message holds the address, which may hold a key.
            raise GuestError(DOWN, f"{type(error).__name__}: check RAPBACK_GUEST_URL") from None
