import asyncio

from aiohttp.test_utils import TestServer
from kit.chat import HANG

from rapback.engine.client import EngineClient
from rapback.engine.schemas.verses import VERSES, VerseRequest
from rapback.engine.server.app import Api
from rapback.engine.server.jobs import Jobs


async def test_a_stalled_guest_holds_up_no_local_verse_and_stops_with_its_client(booth, chat):
    chat.script, studio = [HANG], booth()
    api = Api(studio.settings, Jobs(studio))
    api.refusal = None
    async with (
        TestServer(api.app(), host="127.0.0.1") as server,
        EngineClient(str(server.make_url(""))) as client,
    ):
        # The shorter request, so that the other can't simply overtake it.
        guest = VerseRequest(scheme="A", voice="guest", effort="fast")
        stalled = asyncio.create_task(client.ask(VERSES, guest))
        assert await asyncio.to_thread(chat.waiting.wait, 30)
        local = await client.ask(VERSES, VerseRequest(scheme="AA", effort="fast"))
        assert local.voice == "rapback" and not chat.left.is_set()
        stalled.cancel()
        assert await asyncio.to_thread(chat.left.wait, 30)
