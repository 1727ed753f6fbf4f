"""Two replicas on a real Ray cluster. It takes minutes, so only `pytest -m cluster` runs it."""

import asyncio
import ipaddress
import os
from contextlib import asynccontextmanager

import aiohttp
import psutil
import pytest
from form_check import faults
from kit.chat import HANG, ScriptedChat
from kit.engines import Engine
from kit.gateway import until

from rapback.engine.client import EngineClient
from rapback.engine.endpoints import routes
from rapback.engine.schemas.errors import BadRequestError, BusyError, ImpossibleError, SetupError
from rapback.engine.schemas.rhymes import RHYMES, RhymesRequest
from rapback.engine.schemas.verses import VERSES, Verse, VerseRequest

pytestmark = pytest.mark.cluster

TOKEN = "sesame"
# Every Python process of the cluster loads this. It stops a call to another host, and notes it.
FENCE = """
import os, sys

def fence(event, arguments):
    if event in ("socket.getaddrinfo", "socket.connect", "socket.sendto"):
        address = arguments if event == "socket.getaddrinfo" else arguments[1]
        host = str(address[0]) if isinstance(address, tuple) else "localhost"
        if host not in ("localhost", "127.0.0.1", "::1", "None"):
            with open(os.environ["FENCE_LOG"], "a") as log:
                print(sys.argv[0], host, file=log)
            raise OSError("This test stays on loopback.")

sys.addaudithook(fence)
"""


@pytest.fixture(scope="module")
def fence(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fence")
    (folder / "sitecustomize.py").write_text(FENCE)
    (folder / "log").touch()
    return folder / "log"


@pytest.fixture(scope="module")
def chat():
    with ScriptedChat() as server:
        server.script = [HANG]
        yield server


@pytest.fixture(scope="module")
def fleet(tiny_settings, fence, chat, tmp_path_factory):
    with Engine(
        *("--replicas", "2", "--max-replicas", "3", "--cpus", "1"),
        RAPBACK_MODEL=tiny_settings.model,
        RAPBACK_CACHE_DIR=str(tmp_path_factory.mktemp("cache")),
        RAPBACK_GUEST_URL=chat.url,
        RAPBACK_GUEST_MODEL="big",
        RAPBACK_GUEST_DRAFTS="1",
        RAPBACK_ENGINE_TOKEN=TOKEN,
        RAPBACK_QUEUE_SIZE="12",
        HF_HUB_OFFLINE="1",
        PYTHONPATH=os.pathsep.join(filter(None, [str(fence.parent), os.getenv("PYTHONPATH")])),
        FENCE_LOG=str(fence),
    ) as engine:
        yield engine
        family = engine.family()
    assert engine.process.returncode == 0
    _, left = psutil.wait_procs(family, 90)  # One of Ray's agents lingers for a minute.
    assert fence.read_text() == ""
    assert not [process for process in left if process.status() != psutil.STATUS_ZOMBIE]


@pytest.fixture
async def client(fleet):
    async with EngineClient(fleet.url, TOKEN) as opened:
        yield opened


async def test_it_is_the_same_api(fleet, client, studio):
    news, request = [], VerseRequest(scheme="AA", seed=5)

    async def hear(progress):
        news.append((progress.done, progress.total))

    own = routes()[VERSES.path].handle(studio, request, lambda done, total: None)
    assert await client.ask(VERSES, request, hear) == own
    assert news == [(0, 0), (0, 2), (1, 2)]
    assert (await client.voices())[0].name == "rapback"
    assert "hat" in (await client.ask(RHYMES, RhymesRequest(word="cat"))).perfect
    with pytest.raises(ImpossibleError):
        await client.ask(VERSES, VerseRequest(keep={1: "a cat", 3: "a spoon"}))
    with pytest.raises(BadRequestError, match="mood"):
        await client.ask(VERSES, VerseRequest(mood="purple"))
    async with EngineClient(fleet.url, "wrong") as stranger:
        with pytest.raises(SetupError, match="token"):
            await stranger.ask(VERSES, request)


async def test_a_killed_replica_loses_no_request_and_is_replaced(fleet):
    before = fleet.replicas()

    async def ask(seed):
        """With no client of ours, so that the retry can only be the fleet's."""
        body = {"scheme": "AABB", "seed": seed, "effort": "fast"}
        stream = {"Accept": "text/event-stream"}
        async with http.post(VERSES.path, json=body, headers=stream) as response:
            assert response.status == 200
            rows = (await response.text()).strip().splitlines()
        begun = rows.count('data: {"position":0,"done":0,"total":0}')
        return Verse.model_validate_json(rows[-1].removeprefix("data: ")), begun

    async with aiohttp.ClientSession(
        fleet.url, headers={"Authorization": f"Bearer {TOKEN}"}
    ) as http:
        idle = {replica: replica.cpu_times().user for replica in before}
        asking = asyncio.gather(*map(ask, range(6)))
        await until(lambda: fleet.metric("rapback_queue_working"))
        await until(lambda: any(each.cpu_times().user > idle[each] + 0.1 for each in before))
        max(before, key=lambda each: each.cpu_times().user - idle[each]).kill()
        answers = await asking
    assert all(faults(verse.text, "AABB", "flow") == [] for verse, _ in answers)
    assert max(begun for _, begun in answers) == 2
    await until(lambda: set(fleet.replicas()) - set(before), seconds=300, every=1)


async def test_under_load_it_says_busy_grows_and_stops_when_clients_leave(fleet, client, chat):
    @asynccontextmanager
    async def full_queues():
        """A guest that never answers fills them, and costs no processor time."""
        request = VerseRequest(voice="guest")
        asking = [asyncio.create_task(client.ask(VERSES, request)) for _ in range(60)]
        done, _ = await asyncio.wait(asking, return_when=asyncio.FIRST_COMPLETED)
        yield done.pop().exception()
        for task in asking:
            task.cancel()
        await asyncio.gather(*asking, return_exceptions=True)

    async with full_queues() as refusal:
        assert isinstance(refusal, BusyError)
        assert await asyncio.to_thread(chat.waiting.wait, 30) and not chat.left.is_set()
    assert await asyncio.to_thread(chat.left.wait, 15)
    async with full_queues():
        await until(lambda: len(fleet.replicas()) == 3, seconds=180, every=1)


def test_it_stays_on_this_machine(fleet, fence):
    sockets = [each for process in fleet.family() for each in process.net_connections("inet")]
    hosts = {ipaddress.ip_address(each.laddr.ip) for each in sockets if each.laddr}
    assert hosts and all((getattr(h, "ipv4_mapped", None) or h).is_loopback for h in hosts)
    assert fence.read_text() == ""
