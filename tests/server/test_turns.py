"""Requests sharing the real search, a step at a time."""

import asyncio
import threading
from collections import Counter
from dataclasses import replace

import pytest
from aiohttp.test_utils import TestClient, TestServer
from kit.chat import HANG, ScriptedChat

from rapback.engine.endpoints import routes
from rapback.engine.guest.settings import GuestSettings
from rapback.engine.guest.voice import guest_voices
from rapback.engine.schemas.errors import BusyError, TooSlowError
from rapback.engine.schemas.verses import VERSES, VerseRequest
from rapback.engine.server import app
from rapback.engine.server.jobs import Jobs
from rapback.engine.server.queue import FairQueue
from rapback.engine.studio import Studio

WRITE = routes()[VERSES.path]
COUPLET = VerseRequest(scheme="AA", effort="fast", seed=1)
LONG = VerseRequest(scheme="ABABCDCD", effort="fast", seed=2)


def alone(studio, request):
    return WRITE.handle(studio, request, lambda done, total: None)


@pytest.fixture
def jobs_with(studio):
    opened = []

    def open_jobs(**settings):
        own = Studio(studio.settings.model_copy(update=settings))
        hosts = list(studio.voices.values())
        own.voices = {v.info.name: v for v in hosts + guest_voices(own.settings, hosts)}
        opened.append(Jobs(own))
        return opened[-1]

    yield open_jobs
    for jobs in opened:
        jobs.close()


class Held:
    """The real handler, held at its second line until the test lets go. It notes each step."""

    def __init__(self):
        self.midway, self.go, self.ended = (threading.Event() for _ in range(3))
        self.steps, self.route = [], replace(WRITE, handle=self._handle)

    def _handle(self, studio, request, report):
        def step(done, total):
            while request is LONG and done and not self.go.wait(0.002):
                self.midway.set()
                report(done, total)
            report(done, total)
            self.steps.append(request.scheme)

        try:
            return WRITE.handle(studio, request, step)
        finally:
            if request is LONG:
                self.ended.set()

    async def begin(self, jobs):
        task = asyncio.create_task(jobs.run(self.route, LONG, lambda _: None))
        assert await asyncio.to_thread(self.midway.wait, 60)
        return task


async def test_a_couplet_passes_a_long_verse_and_changes_neither(jobs_with, studio):
    jobs, held = jobs_with(), Held()
    long = await held.begin(jobs)
    couplet = await jobs.run(held.route, COUPLET, lambda _: None)
    assert not long.done()
    held.go.set()
    assert (await long, couplet) == (alone(studio, LONG), alone(studio, COUPLET))


async def test_searches_that_run_at_once_as_on_a_gpu_keep_their_verses(jobs_with, studio):
    jobs, together = jobs_with(), threading.Barrier(3, timeout=60)
    jobs._heavy = FairQueue(8, 3, 3)

    def handle(*arguments):
        together.wait()
        return WRITE.handle(*arguments)

    requests = [COUPLET.model_copy(update={"seed": seed}) for seed in range(3)]
    route = replace(WRITE, handle=handle)
    verses = await asyncio.gather(*(jobs.run(route, each, lambda _: None) for each in requests))
    assert verses == [alone(studio, each) for each in requests]


async def test_a_paused_verse_stops_when_its_client_leaves(jobs_with):
    jobs, held, began, end = jobs_with(), Held(), threading.Event(), threading.Event()

    def hog(*arguments):
        began.set()
        end.wait(60)
        return WRITE.handle(*arguments)

    long = await held.begin(jobs)
    couplet = asyncio.create_task(jobs.run(replace(WRITE, handle=hog), COUPLET, lambda _: None))
    assert await asyncio.to_thread(began.wait, 60)
    long.cancel()
    assert await asyncio.to_thread(held.ended.wait, 60)
    end.set()
    await couplet
    assert not jobs._heavy._tickets


async def test_a_guest_holds_no_seat_while_it_waits(jobs_with, tmp_path):
    with ScriptedChat() as chat:
        chat.script = [HANG]
        guest = GuestSettings(url=chat.url, model="big", drafts=1)
        jobs = jobs_with(guest=guest, seats=1, cache_dir=tmp_path)
        asked = COUPLET.model_copy(update={"voice": "guest"})
        waiting = asyncio.create_task(jobs.run(WRITE, asked, lambda _: None))
        assert await asyncio.to_thread(chat.waiting.wait, 60)
        longer = VerseRequest(scheme="AAA", effort="fast")
        assert (await jobs.run(WRITE, longer, lambda _: None)).text
        assert not chat.left.is_set()
        waiting.cancel()
        assert await asyncio.to_thread(chat.left.wait, 60)


async def test_a_hundred_at_once_each_get_a_verse_or_busy_with_one_on_the_model(jobs_with, studio):
    jobs, verse, model = jobs_with(), alone(studio, COUPLET), threading.Lock()

    def handle(studio, request, report):
        for line in range(size := len(request.scheme)):
            report(line, size)
            assert model.acquire(blocking=False)
            threading.Event().wait(0.0005)
            model.release()
        return verse

    requests = [VerseRequest(scheme="AB" * (8 - at % 8), tenant=f"{at % 10}") for at in range(100)]
    asking = (jobs.run(replace(WRITE, handle=handle), each, lambda _: None) for each in requests)
    results = await asyncio.gather(*asking, return_exceptions=True)
    assert all(result is verse or isinstance(result, BusyError) for result in results)
    served = Counter(r.tenant for r, got in zip(requests, results, strict=True) if got is verse)
    assert len(served) == 10 and max(served.values()) - min(served.values()) <= 2


async def test_a_deadline_ends_a_verse_and_frees_the_model(jobs_with):
    jobs, held = jobs_with(deadline=0.2), Held()
    with pytest.raises(TooSlowError):
        await jobs.run(held.route, LONG, lambda _: None)
    assert await asyncio.to_thread(held.ended.wait, 60)


async def test_a_waiting_stream_has_a_heartbeat_and_shows_in_the_metrics(jobs_with, monkeypatch):
    monkeypatch.setattr(app, "HEARTBEAT", 0.01)
    jobs, end = jobs_with(queue_size=1), threading.Event()
    api = app.Api(jobs._studio.settings, jobs)
    api.refusal = None
    api._routes[VERSES.path] = replace(WRITE, handle=lambda *_: end.wait(60) and COUPLET)
    async with TestClient(TestServer(api.app(), host="127.0.0.1")) as http:
        streams = [
            await http.post(VERSES.path, json={}, headers={"Accept": "text/event-stream"})
            for _ in range(3)
        ]
        assert [stream.status for stream in streams] == [200, 200, 503]
        await streams[1].content.readuntil(b"\n:\n")
        during = await (await http.get("/metrics")).text()
        end.set()
        for stream in streams[:2]:
            assert b"event: result" in await stream.read()
        after = await (await http.get("/metrics")).text()
    assert "rapback_queue_waiting 1.0" in during and "rapback_queue_working 1.0" in during
    assert "rapback_queue_waiting 0.0" in after and "rapback_queue_working 0.0" in after
    assert 'rapback_failures_total{cause="busy",path="/v1/verses"} 1.0' in after
    for timer in ("wait", "request"):
        assert f'rapback_{timer}_seconds_count{{path="/v1/verses"}} 2.0' in after
