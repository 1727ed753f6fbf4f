"""Keeping one person from starving the rest."""

import math
import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from rapback.bot.feature import RefusedError


class Cooldown:
    """Allows each person one request at a time, and so many in any period."""

    def __init__(self, requests: int, seconds: float) -> None:
        self._requests = requests
        self._seconds = seconds
        self._waiting: set[Hashable] = set()
        # In order of last use, so that the idle are dropped from the front.
        self._starts: dict[Hashable, list[float]] = {}

    @contextmanager
    def turn(self, person: Hashable) -> Iterator[None]:
        moment = time.monotonic()
        expired = moment - self._seconds
        while self._starts and self._starts[oldest := next(iter(self._starts))][-1] <= expired:
            del self._starts[oldest]
        if person in self._waiting:
            raise RefusedError("I'm still on your last one. Ask again when it lands.")
        starts = [start for start in self._starts.get(person, []) if start > expired]
        if len(starts) >= self._requests:
            wait = math.ceil(starts[0] - expired)
            raise RefusedError(f"Let someone else have the mic: try again in {wait} s.")
        self._starts.pop(person, None)
        self._starts[person] = [*starts, moment]
        self._waiting.add(person)
        try:
            yield
        finally:
            self._waiting.discard(person)
