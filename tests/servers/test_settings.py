import asyncio
from contextlib import asynccontextmanager

import discord
import pytest

from rapback.bot.commands.house_rules import SECONDS_BETWEEN_LOOKS, house_rules
from rapback.db import privacy, servers, standings
from rapback.db.database import Database, DatabaseDownError
from rapback.db.tables.battles import Standing
from rapback.db.tables.servers import BlockedUser, ServerSettings
from rapback.db.tables.verses import StoredVerse


async def hears(run, member, where=None):
    return bool((await run(member, "rhymes", where, word="cat")).embeds)


async def test_only_admins_are_offered_settings_or_obeyed(live_club, admin, run):
    club = live_club
    assert "settings show" in admin.available_commands(club.channel)
    assert "settings show" not in club.alice.available_commands(club.channel)
    club.env.bot.tree.get_command("settings").default_permissions = None
    await club.env.bot.tree.sync()
    for name, options in [("show", {}), ("block", {"user": club.bob}), ("channels all", {})]:
        assert "Manage Server" in (await run(club.alice, f"settings {name}", **options)).content
    assert await club.rows(ServerSettings) == []


async def test_channels_with_their_threads_and_categories(live_club, admin, run):
    club, alice = live_club, live_club.alice
    music = club.guild.create_category("music")
    stage = club.guild.create_text_channel("stage", category=music)
    lobby = club.guild.create_text_channel("lobby")
    await run(admin, "settings channels add", lobby, channel=club.channel)
    assert await hears(run, alice)
    await club.env.bot.get_channel(club.channel.id).create_thread(
        name="aside", type=discord.ChannelType.public_thread
    )
    await club.env.settle()
    assert await hears(run, alice, club.channel.threads[0])
    assert not await hears(run, alice, stage)
    refusal = await run(alice, "rap", lobby)
    assert refusal.ephemeral
    assert "#cypher" in refusal.content
    assert (await run(alice, "help", lobby)).embeds

    last = await run(admin, "settings channels remove", lobby, channel=club.channel)
    assert "only channel" in last.content
    await run(admin, "settings channels add", lobby, channel=music)
    await run(admin, "settings channels remove", lobby, channel=club.channel)
    assert await hears(run, alice, stage)
    assert not await hears(run, alice)
    await run(admin, "settings channels all")
    assert await hears(run, alice, lobby)


async def test_a_block_outlasts_a_restart_and_an_erasure(database_url, live_club, admin, run):
    club = live_club
    await run(admin, "settings block", user=club.bob, words="kale")
    await run(admin, "settings block", user=admin)
    assert "blocks on you" in (await run(club.bob, "mydata")).content
    await privacy.erase_user(club.rapback.database, club.bob.id)
    await club.restart()
    assert "blocked you" in (await club.rap(club.bob)).content
    assert await hears(run, club.alice)
    assert not (await run(club.alice, "rhymes", word="kale")).embeds

    await run(admin, "settings unblock", user=club.bob, words="KALE")
    assert (await run(club.bob, "rhymes", word="kale")).embeds
    assert [block.user_id for block in await club.rows(BlockedUser)] == [admin.id]
    assert "isn't blocked" in (await run(admin, "settings unblock", user=club.bob)).content


async def test_another_process_is_followed_and_an_outage_changes_nothing(
    database_url, live_club, run, monkeypatch
):
    club = live_club

    @asynccontextmanager
    async def down():
        raise DatabaseDownError
        yield

    async with Database() as other:
        async with other.session() as session, servers.changing(session, club.guild.id) as rules:
            rules.blocked_users.add(club.bob.id)
        await club.env.advance_time(SECONDS_BETWEEN_LOOKS + 1)
        assert not await hears(run, club.bob)

        with monkeypatch.context() as patch:
            patch.setattr(club.rapback.database, "session", down)
            await club.env.advance_time(SECONDS_BETWEEN_LOOKS + 1)
            assert not await hears(run, club.bob)
            assert await hears(run, club.alice)

        await privacy.erase_guild(other, club.guild.id)
        await club.env.advance_time(SECONDS_BETWEEN_LOOKS + 1)
        assert await hears(run, club.bob)


async def test_changes_made_at_once_are_all_kept(database):
    async def block(number):
        async with database.session() as session, servers.changing(session, 7) as rules:
            await asyncio.sleep(0.01)
            rules.blocked_words.append(f"word{number}")
            rules.blocked_users.add(number)

    await asyncio.gather(*map(block, range(5)))
    async with database.session() as session:
        rules = (await servers.load(session, [7]))[7]
    assert (len(rules.blocked_words), rules.blocked_users) == (5, set(range(5)))


async def test_words_are_read_as_typed_and_go_with_each_verse(club, scripted, admin, run):
    shown = await run(admin, "settings block", words=" Kale,“Brussels  Sprouts”;KALE，o’clock, ,")
    assert shown.ephemeral
    await run(admin, "settings language", language="hi")
    await club.rap()
    await club.rap(language="en")
    await run(admin, "settings language")
    await club.rap()
    bodies = [body for _, body in scripted.requests]
    assert bodies[0]["blocked_words"] == ["brussels sprouts", "kale", "o'clock"]
    assert [body.get("language") for body in bodies] == ["hi", "en", None]
    assert "not on this" in (await run(admin, "settings unblock", words="kale, leek")).content
    assert "Give some words" in (await run(admin, "settings block", words=", ,")).content
    assert "kale" in house_rules(club.rapback).of(club.guild.id).blocked_words


async def test_steering_that_one_language_offers_outranks_the_default(club, scripted, admin, run):
    scripted.voices = [
        scripted.voice("rapback", moods=["sad"], styles=["dense"]),
        scripted.voice("hindi", language="hi", moods=["sad"], eras=["1970s"]),
    ]
    await club.rap(era="1970s")
    await run(admin, "settings language", language="hi")
    for options in ({"style": "Dense"}, {"mood": "sad"}, {"style": "dense", "language": "hi"}):
        await club.rap(**options)
    assert [body.get("language") for _, body in scripted.requests] == ["hi", "en", "hi", "hi"]
    assert scripted.requests[0][1]["era"] == "1970s"


async def test_a_blocked_persons_mentions_draw_one_refusal(club, scripted, admin, run):
    await run(admin, "settings block", user=club.bob)
    for _ in range(3):
        await club.bob.send(club.channel, f"{club.env.bot.user.mention} fight me")
    assert ["blocked you" in m.content for m in club.channel.history()].count(True) == 1
    assert "blocked you" in (await club.rap(club.bob)).content
    assert scripted.requests == []


async def test_a_server_at_its_limits_still_works_and_goes_no_further(live_club, admin, run):
    club = live_club
    assert "64 characters" in (await run(admin, "settings block", words="a, " + "x" * 65)).content
    async with house_rules(club.rapback).changing(club.guild.id) as rules:
        rules.blocked_words = [f"{number:x>64}" for number in range(500)]
        rules.pronunciations = {f"{number:z>64}": "fridge" for number in range(200)}
    assert "500 blocked" in (await run(admin, "settings block", words="kale")).content
    full = await run(admin, "pronounce teach", word="xyler", sounds_like="fridge")
    assert "200 taught" in full.content
    assert (await run(club.alice, "rhymes", word="kale")).embeds
    for name, count in [("settings show", 500), ("pronounce list", 200)]:
        [file] = (await run(admin, name)).attachments
        assert len((await file.read()).splitlines()) == count


async def test_a_report_goes_to_the_named_channel(club, admin, run):
    muted = {club.guild.default_role: discord.PermissionOverwrite(send_messages=False)}
    closed = club.guild.create_text_channel("closed", overwrites=muted)
    assert "can't post" in (await run(admin, "settings reports", channel=closed)).content
    desk = club.guild.create_text_channel("desk")
    await run(admin, "settings reports", channel=desk)
    verse = await club.rap()
    form = await club.bob.context_menu(club.channel, "Report verse", verse)
    await club.bob.submit_modal(form, {"reason": "rude"})
    assert str(verse.id) in desk.last_message.content


@pytest.mark.parametrize("form", ["https://discord.com/channels/1/2/{} ", "{}"])
async def test_a_verse_is_removed_only_by_its_own_server(club, admin, run, form):
    verse = await club.rap(about="my secret")
    link = form.format(verse.id)
    elsewhere = club.env.create_guild()
    boss = elsewhere.create_role("boss", permissions=discord.Permissions(manage_guild=True))
    stranger = elsewhere.add_member(club.env.create_user("stranger"), roles=[boss])
    refusal = await run(
        stranger, "settings remove-verse", elsewhere.create_text_channel("other"), link=link
    )
    assert "no such verse" in refusal.content
    for junk in ("that one", "9" * 19):
        assert "Copy Message Link" in (await run(admin, "settings remove-verse", link=junk)).content

    assert (await run(admin, "settings remove-verse", link=link)).content == "Removed."
    assert verse.id not in [message.id for message in club.channel.history()]
    assert [(v.withdrawn, v.request) for v in await club.rows(StoredVerse)] == [(True, {})]


async def test_the_leaderboard_is_reset_once_confirmed_and_only_here(club, admin, run):
    async with club.rapback.database.session() as session:
        for guild_id in (club.guild.id, 7):
            await standings.record(session, guild_id, (club.alice.id, club.bob.id), 1, unranked=0)
    question = await run(admin, "settings reset-leaderboard")
    assert len(await club.rows(Standing)) == 4
    await admin.click(question, label="Reset it")
    assert [standing.guild_id for standing in await club.rows(Standing)] == [7, 7]
