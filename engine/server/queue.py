"""A bounded queue in which tenants take turns."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from rapback.engine.schemas.errors import BusyError


@dataclass(eq=False)
class Ticket:
    tenant: str
    rank: tuple[bool, int]
    on_move: Callable[[int], None]
    position: int = 0
    called: asyncio.Event = field(default_factory=asyncio.Event)


class FairQueue:
    def __init__(self, size: int, workers: int = 1) -> None:
        self._size, self._workers = size, workers
        self._waiting: list[Ticket] = []
        self._working: list[Ticket] = []
        self._round = 0

    def __len__(self) -> int:
        return len(self._waiting)

    @asynccontextmanager
    async def join(
        self, tenant: str, priority: bool, on_move: Callable[[int], None]
    ) -> AsyncIterator[asyncio.Event]:
        """Take a place, or raise `BusyError`. The event is set when the turn comes."""
        waiting = Counter(ticket.tenant for ticket in self._waiting)
        # A named tenant may fill half the queue, so that there is room for the others.
        if len(self) >= self._size or (tenant and waiting[tenant] >= max(1, self._size // 2)):
            raise BusyError("I have too many verses to write. Try again in a few seconds.")
        own = [other.rank[1] for other in self._waiting + self._working if other.tenant == tenant]
        ticket = Ticket(tenant, (not priority, max([self._round - 1, *own]) + 1), on_move)
        self._waiting.append(ticket)
        try:
            self._advance()
            yield ticket.called
        finally:
            (self._working if ticket.called.is_set() else self._waiting).remove(ticket)
            self._advance()

    def _advance(self) -> None:
        self._waiting.sort(key=lambda ticket: ticket.rank)
        while self._waiting and len(self._working) < self._workers:
            ticket = self._waiting.pop(0)
            self._round = max(self._round, ticket.rank[1])
            self._working.append(ticket)
            ticket.called.set()
        for position, ticket in enumerate(self._waiting, 1):
            if ticket.position != position:
                ticket.position = position
                ticket.on_move(position)
