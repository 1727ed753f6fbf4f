"""A bounded queue in which tenants share the model, and short work overtakes long."""

import math
import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from rapback.engine.schemas.errors import BusyError

SHORT = 1.0
"""The most work that may take a seat that is kept from long requests."""
_HEAD_START = 10.0
"""The work that a priority request skips. It has an end, so that others are not starved."""
_SAFETY = 1.25
"""Work is guessed and later requests overtake, so a wait may be longer than it looks."""
_MEMORY = 10.0
"""The work over which the pace is averaged."""
BUSY = "I have too many verses to write. Try again in a few seconds."


class AbandonedError(BaseException):
    """Stops a worker whose answer is no longer wanted. No handler of faults should catch it."""


@dataclass(eq=False)
class Ticket:
    tenant: str
    work: float
    """A guess. In the heavy queue, a default quatrain is 1."""
    on_news: Callable[[int | BusyError], None]
    """Hears its place, then 0 when it may begin, or a refusal. Any thread may call it."""
    priority: bool = False
    deadline: float = math.inf
    spent: float = 0.0
    owed: float = 0.0
    """What it would have had, if its tenant's requests shared equally."""
    position: int = 0
    begun: bool = False
    seated: bool = False
    """Whether it may hold a cache."""
    running: bool = False
    aside: bool = False
    abandoned: bool = False
    arrivals: int = 0
    """The queue's count when it last offered its turn."""

    @property
    def remaining(self) -> float:
        """Work that overruns its guess looks longer, so that it can't keep the lead."""
        return abs(self.work - self.spent)

    @property
    def head_start(self) -> float:
        return _HEAD_START * self.priority


class FairQueue:
    """Runs first whatever would end first if tenants, and each one's requests, shared equally.

    So requests of one size go in turn, a short one overtakes, and a long one is never starved.
    `lanes` requests run at once, `seats` may be half done, and `size` may wait. Thread-safe.
    """

    def __init__(
        self, size: int, lanes: int, seats: int, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._size, self._lanes, self._seats, self._clock = size, lanes, seats, clock
        self._long_seats = max(1, seats - max(1, seats // 4))
        self._changed = threading.Condition()
        self._tickets: list[Ticket] = []
        self._arrivals = 0
        self._served: dict[str, float] = {}
        self._level = 0.0
        """The work that a tenant who had been here all along would have had."""
        self._since, self._seconds, self._work = clock(), 0.0, 0.5

    def join(self, ticket: Ticket) -> None:
        """Take a place, or raise `BusyError`. Whoever joins must `leave`."""
        with self._changed:
            waiting = [other.tenant for other in self._tickets if not other.running]
            # A tenant holds no more places than it leaves free, so that newcomers find some.
            own = waiting.count(ticket.tenant) if ticket.tenant else 0
            if own >= self._size - len(waiting):
                raise BusyError(BUSY)
            self._served.setdefault(ticket.tenant, self._level)
            self._tickets.append(ticket)
            self._arrivals += 1
            self._advance()

    def step(self, ticket: Ticket, work: float = 0) -> None:
        """Count work done, and block while another request has a better claim to the model."""
        with self._changed:
            if ticket.running and (work or ticket.arrivals != self._arrivals):
                self._charge(ticket, work)
                ticket.running, ticket.arrivals = False, self._arrivals
                self._advance()
            self._changed.wait_for(lambda: ticket.running or ticket.aside or ticket.abandoned)
            if ticket.abandoned:
                raise AbandonedError

    def set_aside(self, ticket: Ticket, aside: bool) -> None:
        """Give up the model and the seat, or ask for them back. Follow the latter with `step`."""
        with self._changed:
            self._charge(ticket, 0)
            ticket.aside, ticket.running, ticket.seated = aside, False, False
            self._arrivals += 1
            self._advance()

    def abandon(self, ticket: Ticket) -> None:
        with self._changed:
            ticket.abandoned = True
            self._changed.notify_all()

    def leave(self, ticket: Ticket, finished: bool = False) -> None:
        with self._changed:
            if ticket in self._tickets:
                self._charge(ticket, max(0, ticket.work - ticket.spent) if finished else 0)
                self._tickets.remove(ticket)
                self._advance()

    def _charge(self, ticket: Ticket, work: float) -> None:
        self._tick()
        fading = math.exp(-work / _MEMORY)
        self._seconds, self._work = self._seconds * fading, (self._work + work) * fading
        ticket.spent += work
        self._served[ticket.tenant] += work
        present = Counter(other.tenant for other in self._tickets)
        self._level += work / len(present)
        for other in self._tickets:
            if other.tenant == ticket.tenant:
                other.owed += work / present[ticket.tenant]

    def _tick(self) -> None:
        moment = self._clock()
        if any(ticket.running for ticket in self._tickets):
            self._seconds += moment - self._since
        self._since = moment

    def _in_order(self) -> list[Ticket]:
        served, ends = dict(self._served), {}
        for ticket in sorted(
            self._tickets, key=lambda t: round(t.spent + t.remaining - t.owed - t.head_start, 6)
        ):
            if not (ticket.aside or ticket.abandoned):
                served[ticket.tenant] += ticket.remaining
                ends[ticket] = round(served[ticket.tenant] - ticket.head_start, 6)
        return sorted((t for t in self._tickets if t in ends), key=ends.__getitem__)

    def _advance(self) -> None:
        self._tick()
        ahead, position, pace = 0.0, 0, _SAFETY * self._seconds / self._work
        free = self._lanes - sum(ticket.running for ticket in self._tickets)
        for ticket in self._in_order():
            if free and not ticket.running and (ticket.seated or self._has_seat_for(ticket)):
                free -= 1
                ticket.running = ticket.seated = True
                if not ticket.begun:
                    ticket.begun = True
                    ticket.on_news(0)
            elif not ticket.begun:
                # Better to hear "busy" now than "too slow" at the deadline.
                if ahead and self._since + pace * (ahead + ticket.work) > ticket.deadline:
                    self._tickets.remove(ticket)
                    ticket.on_news(BusyError(BUSY))
                    continue
                if ticket.position != (position := position + 1):
                    ticket.position = position
                    ticket.on_news(position)
            ahead += ticket.remaining
        self._forget_tenants()
        self._changed.notify_all()

    def _has_seat_for(self, ticket: Ticket) -> bool:
        seated = [other.work for other in self._tickets if other.seated]
        return len(seated) < self._seats and (
            ticket.work <= SHORT or sum(work > SHORT for work in seated) < self._long_seats
        )

    def _forget_tenants(self) -> None:
        """One that was served early is remembered until the others have caught up."""
        present = {ticket.tenant for ticket in self._tickets}
        self._served = {
            tenant: served
            for tenant, served in self._served.items()
            if tenant in present or (present and served > self._level)
        }
