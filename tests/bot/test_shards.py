"""Several bot processes, each with its shards, on one database."""

import asyncio
from contextlib import AsyncExitStack
from datetime import timedelta

import pytest
from kit.battles import begin, press, transcript
from kit.fixtures import open_club
from kit.gateway import Gateway, until
from kit.ratings import apply, posted, rows
from sqlalchemy import update

from rapback.bot import client, create_bot
from rapback.db import privacy, verses
from rapback.db.base import now
from rapback.db.database import Database
from rapback.db.shards import Shards
from rapback.db.tables.battles import Entrant, StoredMatch, StoredTournament
from rapback.db.tables.privacy import Departure, Installation
from rapback.db.tables.ratings import Tally, Verdict
from rapback.db.tables.verses import StoredVerse
from rapback.engine.schemas.errors import SetupError

EVEN, ODD = 2 << 22 | 5, 3 << 22 | 5


@pytest.fixture
def shared(postgres, club_settings, monkeypatch):
    monkeypatch.setenv("RAPBACK_DATABASE_URL", postgres.new_database())
    monkeypatch.setenv("RAPBACK_SHARD_COUNT", "2")


async def test_two_processes_start_together_and_keep_one_ledger(shared, monkeypatch, tmp_path):
    monkeypatch.delenv("DISCORD_TOKEN", raising=False)

    async def rap_and_rate(gateway):
        for asker in range(1, 4):
            verse = int((await gateway.slash(asker, "rap"))["id"])
            for user in range(1000, 1020):
                await gateway.send(*gateway.happen(verse, user, "🔥"))

    async def all_are_counted():
        return await rows(database, Tally.guild_id, Tally.fire, Tally.verses) == [
            (EVEN, 20, 3),
            (ODD, 20, 3),
        ]

    async with AsyncExitStack() as stack:
        gateways = [await stack.enter_async_context(Gateway(guild)) for guild in (EVEN, ODD)]
        log = stack.enter_context((tmp_path / "log").open("w"))
        options = {"stdout": log, "stderr": log}
        bots = await asyncio.gather(
            *(
                stack.enter_async_context(
                    gateway.running_bot(variables={"RAPBACK_SHARD_IDS": str(shard)}, **options)
                )
                for shard, gateway in enumerate(gateways)
            )
        )
        assert [bool(gateway.commands) for gateway in gateways] == [True, False]
        database = await stack.enter_async_context(Database())
        await asyncio.gather(*map(rap_and_rate, gateways))
        await until(all_are_counted, every=0.1)
        assert len(await rows(database, Verdict.verse_id, Verdict.user_id)) == 120
        assert len(await rows(database, Installation.secret)) == 1
        assert await rows(database, Departure.guild_id) == []
        bots[0].kill()
        assert (await gateways[1].slash(4, "rap"))["embeds"]
    assert len(list(tmp_path.glob("journal-*.sqlite3"))) == 2
    assert "Traceback" not in (tmp_path / "log").read_text()


async def test_processes_open_their_sessions_one_at_a_time(shared, monkeypatch):
    events = []

    async def pause(seconds):
        events.append("begins")
        await sleep(0.05)
        events.append("ends")

    async with AsyncExitStack() as stack:
        hooks = []
        for shard in range(2):
            monkeypatch.setenv("RAPBACK_SHARD_IDS", str(shard))
            bot = await stack.enter_async_context(create_bot())
            await bot.add_cog(client.Rapback(bot, client.BotSettings()))
            stack.push_async_callback(bot.remove_cog, "rapback")
            hooks.append(bot.before_identify_hook(shard, initial=True))
        sleep = asyncio.sleep
        with monkeypatch.context() as patch:
            patch.setattr(client, "asyncio", type("Paused", (), {"sleep": pause}))
            await asyncio.gather(*hooks)
    assert events == ["begins", "ends"] * 2


async def test_only_its_own_process_resumes_a_battle_or_a_tournament(shared, monkeypatch):
    def held():
        arena = club.env.bot.get_cog("rapback.Battles").arena
        return len(arena.bouts), len(arena.nights)

    monkeypatch.delenv("RAPBACK_SHARD_IDS", raising=False)
    async with open_club() as club:
        await begin(club, club.alice, club.bob, seconds=600)
        await club.carol.slash(club.channel, "tournament open")
        own = (club.guild.id >> 22) % 2
        for shard, expected in ((1 - own, (0, 0)), (own, (1, 1))):
            monkeypatch.setenv("RAPBACK_SHARD_IDS", str(shard))
            await club.restart()
            assert held() == expected
            assert len(await club.rows(StoredMatch)) == len(await club.rows(StoredTournament)) == 1


async def test_an_erasure_by_another_process_reaches_the_shows_in_memory(database_url, club):
    thread = await begin(club, club.alice, club.bob, seconds=600)
    await club.carol.slash(club.channel, "tournament open")
    await press(club.alice, club.channel, "Join")
    async with Database() as elsewhere:
        await privacy.erase_user(elsewhere, club.alice.id)
    await club.env.advance_time(6)
    await press(club.bob, club.channel, "Join")
    assert "A player has left." in transcript(thread)
    assert await club.rows(StoredMatch) == []
    assert [entrant.user_id for entrant in await club.rows(Entrant)] == [club.bob.id]

    await club.env.advance_time(6)
    await press(club.alice, club.channel, "Join")
    await club.env.advance_time(12)
    assert len(await club.rows(Entrant)) == 2


async def test_a_long_downtime_is_made_up_though_other_shards_were_busy(database):
    await apply(database, posted(1, ODD), posted(2, EVEN), posted(3, None))
    async with database.session() as session:
        long_ago = now() - timedelta(days=10)
        await session.execute(update(StoredVerse).filter_by(id=1).values(active_at=long_ago))
        for shard, expected in ((0, {2, 3}), (1, {1})):
            found = await verses.recent(session, timedelta(days=3), Shards(2, [shard]))
            assert {address.verse_id for address in found} == expected


@pytest.mark.parametrize(("ids", "cause"), [("0, 2", "below"), ("1 1", "twice")])
def test_shards_that_cannot_be_are_refused(ids, cause, monkeypatch):
    monkeypatch.setenv("RAPBACK_SHARD_COUNT", "2")
    monkeypatch.setenv("RAPBACK_SHARD_IDS", ids)
    with pytest.raises(SetupError, match=cause):
        create_bot()
