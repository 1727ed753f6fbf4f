"""The queue's order, played out a line at a time on a clock of the test's own."""

import random

import pytest

from rapback.engine.schemas.errors import BusyError
from rapback.engine.server.queue import FairQueue, Ticket

LINE = 0.25


class Play:
    """Names start with their tenant's letter, and end in ! for priority."""

    def __init__(self, size=64, lanes=1, seats=3, seconds_a_line=0):
        self.time, self._seconds = 0, seconds_a_line
        self.queue = FairQueue(size, lanes, seats, lambda: self.time)
        # No thread stands behind a ticket here, so nothing may wait for its turn.
        self.queue._changed.wait_for = lambda _: None
        self.open, self.ended, self.refused, self.lines = {}, [], {}, []

    def ask(self, name, lines=4, **fields):
        def hear(news):
            if isinstance(news, BusyError):
                self.refused[name] = self.time
                del self.open[name]

        ticket = self.open[name] = Ticket(name[0], lines * LINE, hear, "!" in name, **fields)
        try:
            self.queue.join(ticket)
        except BusyError as error:
            hear(error)
        return ticket

    def running(self):
        return [name for name, ticket in self.open.items() if ticket.running]

    def write(self, lines=1):
        for _ in range(lines):
            for name in self.running():
                self.queue.step(self.open[name])
            self.time += self._seconds
            for name in self.running():
                self.lines.append(name)
                if (ticket := self.open[name]).remaining <= LINE:
                    self.ended.append(name)
                    self.queue.leave(self.open.pop(name), finished=True)
                else:
                    self.queue.step(ticket, LINE)

    def finish(self):
        while self.open:
            assert self.running(), "work waits, and the model is idle"
            self.write()
        return self.ended


def test_tenants_take_turns_and_priority_goes_first():
    play = Play()
    for name in ["a1", "a2", "a3", "b1", "b2", "c!"]:
        play.ask(name)
    assert play.finish() == ["c!", "a1", "b1", "a2", "b2", "a3"]
    assert play.lines == [name for name in play.ended for _ in range(4)]


@pytest.mark.parametrize("tenants", ["aaaa", "abcd"])
def test_a_couplet_overtakes_every_long_verse(tenants):
    play = Play()
    for tenant, lines in zip(tenants, [64, 32, 14], strict=False):
        play.ask(f"{tenant}{lines}", lines)
        play.write(2)
    play.ask(couplet := f"{tenants[3]}2", 2)
    play.write(2)
    assert play.ended == [couplet]


def test_tenants_share_work_and_not_requests():
    play = Play()
    for number in range(13):
        play.ask(f"a{number}", 14)
        play.ask(f"b{number}", 2)
    play.write(14 + 13 * 2)
    assert sorted(name[0] for name in play.ended) == ["a", *"b" * 13]


@pytest.mark.parametrize("stream", ["a{}", "b{}", "b{}!", "{0:c}"])
def test_no_stream_of_couplets_starves_a_sonnet(stream):
    play = Play()
    play.ask("a-sonnet", 14)
    for number in range(200, 270):
        while len(play.open) < 3:
            play.ask(stream.format(number + 100 * len(play.lines) + 10_000 * len(play.open)), 2)
        play.write()
    assert "a-sonnet" in play.ended


def test_work_that_overruns_its_guess_loses_the_lead():
    play = Play()
    stuck, _ = play.ask("a1", 2), play.ask("b1")
    for _ in range(4):
        play.queue.step(stuck, LINE)
    assert play.running() == ["b1"]


def test_greedy_tenants_leave_room_for_a_newcomer():
    play = Play(size=32)
    for tenant in "abc":
        for number in range(40):
            play.ask(f"{tenant}{number}")
    assert sum(name[0] == "a" for name in play.open) == 1 + 16
    play.ask("d1")
    assert play.finish().index("d1") <= 3


def test_what_cannot_meet_its_deadline_hears_busy_early():
    play = Play(seconds_a_line=2)
    play.ask("a0")
    play.finish()
    for number in range(1, 31):
        play.ask(f"a{number}", deadline=108)
    assert len(play.finish()) > 9 and play.time <= 108
    assert max(play.refused.values()) < 60 and list(play.refused.values()).count(8) > 10


def test_a_request_that_steps_aside_frees_the_model_and_its_seat():
    play = Play(seats=1)
    guest, _ = play.ask("a1"), play.ask("b1")
    play.queue.set_aside(guest, True)
    assert play.running() == ["b1"]
    play.queue.set_aside(guest, False)
    assert play.finish() == ["b1", "a1"]


@pytest.mark.parametrize(("lanes", "seats"), [(1, 1), (1, 3), (8, 8)])
@pytest.mark.parametrize("seed", range(3))
def test_bounds_hold_and_everyone_is_answered(lanes, seats, seed):
    chance, play, most = random.Random(seed), Play(16, lanes, seats), 0
    for number in range(200):
        play.ask(f"{chance.choice('abcdefg')}{number}", chance.choice([1, 2, 4, 8, 14, 32]))
        play.write(chance.choice([0, 0, 1, 4]))
        most = max(most, len(play.running()))
        assert sum(ticket.begun for ticket in play.open.values()) <= seats
    assert len(play.finish()) + len(play.refused) == 200
    assert most == lanes
    assert not play.queue._served
