import asyncio
import threading

import aiohttp
import pytest
from aiohttp.test_utils import TestServer
from form_check import faults

from rapback.engine.client import EngineClient
from rapback.engine.schemas.errors import (
    BusyError,
    ImpossibleError,
    SetupError,
    TooSlowError,
    UnavailableError,
)
from rapback.engine.schemas.verses import VERSES, VerseRequest
from rapback.engine.server.app import Api
from rapback.engine.server.jobs import Jobs
from rapback.engine.server.serving import serve
from rapback.engine.settings import EngineSettings
from rapback.engine.studio import Studio


@pytest.fixture
async def http(engine_url):
    async with aiohttp.ClientSession(engine_url) as session:
        yield session


async def test_a_bare_request_gives_a_quatrain(http):
    verse = await (await http.post("/v1/verses", json={})).json()
    assert faults(verse["text"], "ABAB", "flow") == []
    assert [line["text"] for line in verse["lines"]] == verse["text"].split("\n")
    again = await (await http.post("/v1/verses", json={"seed": verse["seed"]})).json()
    assert again == verse
    assert 'seconds_count{path="/v1/verses"}' in await (await http.get("/metrics")).text()


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b'{"colour": "red"}', 400, "colour"),
        (b'{"scheme": "A1"}', 400, "scheme"),
        (b'{"stanzas": 9}', 400, "stanzas"),
        (b'{"topic": "%s"}' % (b"a" * 201), 400, "topic"),
        (b'{"topic": "\\ud800"}', 400, "JSON"),
        (b"\xff not json", 400, "JSON"),
        (b"[" * 100_000, 400, "JSON"),
        (b" " * 300_000, 413, "KiB"),
    ],
    ids=lambda value: str(value)[:20],
)
async def test_bad_requests_name_the_cause(http, body, status, cause):
    response = await http.post("/v1/verses", data=body)
    assert response.status == status
    assert cause in (await response.json())["error"]


async def test_unknown_paths_and_web_pages_are_refused_in_json(http):
    assert "/v1/verses" in (await (await http.get("/nope")).json())["error"]
    assert (await http.get("/v1/verses")).headers["Allow"] == "POST"
    page = await http.post("/v1/verses", json={}, headers={"Origin": "https://example.com"})
    assert page.status == 403


async def test_the_client_hears_progress_and_errors(engine_url):
    news = []

    async def hear(progress):
        news.append((progress.done, progress.total))

    async with EngineClient(engine_url) as client:
        await client.ask(VERSES, VerseRequest(scheme="AA"), hear)
        assert news == [(0, 0), (0, 2), (1, 2)]
        assert (await client.voices())[0].name == "rapback"
        with pytest.raises(ImpossibleError):
            await client.ask(VERSES, VerseRequest(keep={1: "a cat", 3: "a spoon"}))


async def test_an_open_address_needs_a_token():
    with pytest.raises(SetupError, match="RAPBACK_ENGINE_TOKEN"):
        await serve(EngineSettings(), "0.0.0.0", 0, asyncio.Event())


class HeldStudio(Studio):
    """The real studio, but each verse waits at a gate, as a slow model would."""

    def __init__(self, real, **settings):
        super().__init__(EngineSettings(**settings))
        self.voices = real.voices
        self.gate, self.began, self.ended = (threading.Event() for _ in range(3))

    def write(self, commission):
        self.began.set()
        try:
            while not self.gate.wait(0.005):
                commission.brief.report(0, 4)
            return super().write(commission)
        finally:
            self.ended.set()


@pytest.fixture
async def held(studio):
    servers = []

    async def start(**settings):
        slow = HeldStudio(studio, **settings)
        api = Api(slow.settings, Jobs(slow))
        api.refusal = None
        servers.append(server := TestServer(api.app(), host="127.0.0.1"))
        await server.start_server()
        return slow, str(server.make_url(""))

    yield start
    for server in servers:
        await server.close()


async def test_a_token_guards_all_but_health(held):
    slow, url = await held(engine_token="sesame")
    async with EngineClient(url, "wrong") as stranger, EngineClient(url, "sesame") as friend:
        assert await stranger.healthy()
        assert await friend.voices()
        with pytest.raises(SetupError, match="token"):
            await stranger.ask(VERSES, VerseRequest())
    assert not slow.began.is_set()


async def test_a_full_queue_says_busy_and_the_rest_are_served(held):
    slow, url = await held(queue_size=1)
    places, request = asyncio.Queue(), VerseRequest(scheme="AA", effort="fast")
    async with EngineClient(url) as client, aiohttp.ClientSession(url) as http:
        first = asyncio.create_task(client.ask(VERSES, request))
        await asyncio.to_thread(slow.began.wait)
        second = asyncio.create_task(client.ask(VERSES, request, places.put))
        assert (await places.get()).position == 1
        refused = await http.post("/v1/verses", json={})
        assert (refused.status, refused.headers["Retry-After"]) == (503, "5")
        assert (await http.post("/v1/verses", json={"mood": "purple"})).status == 400
        with pytest.raises(BusyError):
            await client.ask(VERSES, request)
        assert (await http.post("/v1/analyses", json={"text": "a cat\na hat"})).status == 200
        slow.gate.set()
        assert [len(verse.lines) for verse in await asyncio.gather(first, second)] == [2, 2]


async def test_work_stops_when_the_client_leaves(held):
    slow, url = await held()
    async with EngineClient(url) as client:
        asking = asyncio.create_task(client.ask(VERSES, VerseRequest()))
        await asyncio.to_thread(slow.began.wait)
        asking.cancel()
        assert await asyncio.to_thread(slow.ended.wait, 60)


async def test_work_stops_at_the_deadline(held):
    slow, url = await held(deadline=0.05)
    async with EngineClient(url) as client:
        with pytest.raises(TooSlowError):
            await client.ask(VERSES, VerseRequest())
    assert await asyncio.to_thread(slow.ended.wait, 60)


async def test_an_engine_that_is_down_is_one_sentence(unused_tcp_port):
    async with EngineClient(f"http://127.0.0.1:{unused_tcp_port}") as client:
        assert not await client.healthy()
        with pytest.raises(UnavailableError, match="can't be reached"):
            await client.ask(VERSES, VerseRequest())
