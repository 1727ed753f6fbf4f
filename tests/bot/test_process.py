"""`rapback bot` as its own process, with the unmodified client, against a loopback gateway."""

from asyncio.subprocess import PIPE
from contextlib import suppress

import psutil
import pytest
from kit.gateway import TOKEN, Gateway, until
from kit.ratings import rows

from rapback.bot.client import run
from rapback.db.database import Database
from rapback.db.tables.ratings import Verdict
from rapback.db.tables.verses import StoredVerse
from rapback.engine.schemas.errors import SetupError


@pytest.fixture
async def gateway(sqlite_url, monkeypatch):
    monkeypatch.delenv("DISCORD_TOKEN", raising=False)
    monkeypatch.setenv("RAPBACK_COOLDOWN_SECONDS", "0")
    async with Gateway() as opened:
        yield opened


async def test_ratings_come_out_right_across_a_kill(gateway, engine_url, monkeypatch, tmp_path):
    monkeypatch.setenv("RAPBACK_ENGINE_URL", engine_url)
    monkeypatch.setenv("RAPBACK_REREAD_SECONDS", "0.2")
    log = tmp_path / "log"

    async def verdicts_are(*expected):
        async def agree():
            return await rows(database, Verdict.user_id, Verdict.label) == list(expected)

        await until(agree, every=0.1)

    async with Database() as database:
        with log.open("w") as output:
            async with gateway.running_bot(stdout=output, stderr=output):
                message = await gateway.slash(1, "rap", scheme="AABB", about="private business")
                assert len(message["embeds"][0]["description"].splitlines()) == 4
                verse = int(message["id"])
                await gateway.send(*gateway.happen(verse, 1, "🔥", burst=True))
                await gateway.drop()
                await until(lambda: gateway.sessions == 2)
                # The removal overtakes the reaction that it removes.
                late, early = (gateway.happen(verse, 2, "👎", added=each) for each in (True, False))
                for event in (early, late, gateway.happen(verse, 3, "👍🏽")):
                    await gateway.send(*event)
                await verdicts_are((1, "fire"), (3, "sense"))

            gateway.happen(verse, 3, "👍🏽", added=False)
            for user in range(1000, 1120):
                gateway.happen(verse, user, "👍")
            async with gateway.running_bot(stdout=output, stderr=output) as bot:
                await verdicts_are((1, "fire"), *((user, "sense") for user in range(1000, 1120)))
                assert (await gateway.click(2, message, "rapback:verse:again"))["embeds"]
                await until(lambda: len(gateway.reactions) == 2)
                bot.terminate()
                assert await bot.wait() == 0
        assert len(await rows(database, StoredVerse.id)) == 2

    said = log.read_text()
    assert "https://discord.com/oauth2/authorize?client_id=100" in said
    assert "permissions=309237763136" in said
    for unwanted in ("Traceback", "Unclosed", TOKEN, "private business"):
        assert unwanted not in said


async def test_with_only_a_token_it_keeps_an_engine_running(gateway, tiny_settings, monkeypatch):
    monkeypatch.setenv("RAPBACK_MODEL", tiny_settings.model)
    monkeypatch.setenv("RAPBACK_CACHE_DIR", str(tiny_settings.cache_dir))
    monkeypatch.setenv("RAPBACK_DEVICE", "cpu")
    gateway.refusals = 1

    async def raps():
        return (await gateway.slash(1, "rap", scheme="AA")).get("embeds")

    def is_gone(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE
        return True

    bot = await gateway.start_bot()
    try:
        [first] = await until(psutil.Process(bot.pid).children)
        first.kill()
        await until(lambda: gateway.sessions)
        assert "starting up" in (await gateway.slash(1, "rap"))["content"]
        await until(raps, seconds=180, every=1)
        [second] = psutil.Process(bot.pid).children()
        assert "DISCORD_TOKEN" not in second.environ()
    finally:
        bot.kill()
        await bot.wait()
    await until(lambda: is_gone(second))


async def test_a_bad_token_gets_one_sentence(gateway, monkeypatch):
    monkeypatch.setenv("DISCORD_TOKEN", "wrong")
    bot = await gateway.start_bot(stderr=PIPE)
    said = (await bot.communicate())[1].decode()
    assert bot.returncode == 1
    assert said.splitlines()[-1].startswith("Discord refused DISCORD_TOKEN.")
    assert "Traceback" not in said


async def test_a_missing_token_says_where_to_find_one(gateway):
    with pytest.raises(SetupError, match="Developer Portal"):
        await run()
