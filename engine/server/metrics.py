"""What /metrics shows. It is counted at the door, so it covers a fleet as it does one engine."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from rapback.engine.schemas.base import Progress
from rapback.engine.server.jobs import Tell

_SECONDS = (0.01, 0.1, 0.5, 1, 2, 4, 8, 16, 32, 64, 128, 300)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def timer(name: str, meaning: str) -> Histogram:
            return Histogram(name, meaning, ["path"], buckets=_SECONDS, registry=registry)

        self._waiting = Gauge("rapback_queue_waiting", "Heavy requests waiting", registry=registry)
        self._working = Gauge("rapback_queue_working", "Heavy requests begun", registry=registry)
        self._waits = timer("rapback_wait_seconds", "From arrival until the work begins")
        self._seconds = timer("rapback_request_seconds", "From arrival to answer")
        self._failures = Counter(
            "rapback_failures", "Requests left unanswered", ["path", "cause"], registry=registry
        )

    @contextmanager
    def watching(self, path: str, heavy: bool) -> Iterator[Tell]:
        """Count one request, from the news of it."""
        arrived, begun, over = time.monotonic(), False, False

        def hear(progress: Progress) -> None:
            nonlocal begun
            if not (begun or over or progress.position):
                begun = True
                self._waits.labels(path).observe(time.monotonic() - arrived)
                self._waiting.dec(heavy)
                self._working.inc(heavy)

        self._waiting.inc(heavy)
        try:
            yield hear
        except BaseException as error:
            cause = "left" if isinstance(error, asyncio.CancelledError) else "failed"
            self._failures.labels(path, getattr(error, "code", cause)).inc()
            raise
        else:
            self._seconds.labels(path).observe(time.monotonic() - arrived)
        finally:
            over = True
            (self._working if begun else self._waiting).dec(heavy)
