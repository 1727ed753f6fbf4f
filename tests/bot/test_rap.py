from itertools import count
from types import SimpleNamespace

import discord
import pytest
from kit.fixtures import open_club
from kit.scripted import BANNED, make_verse

from rapback.bot import create_bot
from rapback.bot.cooldown import Cooldown
from rapback.bot.feature import RefusedError
from rapback.bot.own_engine import OwnEngine
from rapback.db.tables.ratings import Verdict
from rapback.db.tables.verses import StoredVerse
from rapback.engine.schemas.errors import BadRequestError, BusyError, TooSlowError


def failing(error):
    def answer(body):
        raise error

    return answer


def edits(club):
    return [r.json for r in club.env.http_requests if r.method == "PATCH"]


async def test_a_verse_goes_from_the_real_engine_to_the_database(database_url, live_club):
    club = live_club
    answer = await club.rap(scheme="a-b-a-b", about="pizza")
    await club.bob.react(answer, "🔥")

    [stored] = await club.rows(StoredVerse)
    [embed] = answer.embeds
    shown = [row[4:].replace("**", "") for row in embed.description.splitlines()]
    assert shown == stored.verse.text.splitlines()
    assert [row[1] for row in embed.description.splitlines()] == list("ABAB")
    assert embed.title == "pizza"
    assert (stored.id, stored.request) == (answer.id, {"topic": "pizza"})
    assert (stored.voice, stored.model, stored.seed) == (
        stored.verse.voice,
        stored.verse.model,
        stored.verse.seed,
    )
    assert [(v.user_id, v.label) for v in await club.rows(Verdict)] == [(club.bob.id, "fire")]


async def test_a_verse_shows_its_rhymes_and_scheme_and_seeds_reactions(club):
    answer = await club.rap(scheme="ABAB")
    assert answer.embeds[0].description.startswith("`A` I keep a steady beat all **night**\n`B` ")
    assert answer.embeds[0].footer.text.startswith("ABAB")
    assert [str(r.emoji) for r in club.channel.last_message.reactions] == ["🔥", "👍", "👎"]
    assert await club.rows(Verdict) == []


async def test_again_survives_a_restart(club, scripted):
    first = await club.rap(scheme="limerick", about="cats")
    await club.restart()
    second = (await club.bob.click(first, label="Again")).response
    assert second.id != first.id
    assert second.embeds[0].title == "cats"
    assert scripted.requests[0] == scripted.requests[1]


async def test_bad_input_is_refused_in_private_before_the_engine_is_asked(club, scripted):
    answer = await club.rap(scheme="pizza")
    assert answer.ephemeral
    assert "A topic has its own option" in answer.content
    assert scripted.requests == []


@pytest.mark.parametrize("error", [BusyError("The queue is full."), TooSlowError("Too slow.")])
async def test_an_engines_fault_takes_the_placeholders_place(club, scripted, error):
    scripted.answers["/v1/verses"] = failing(error)
    assert (await club.rap()).content == str(error)
    assert await club.rows(StoredVerse) == []


async def test_an_engine_that_is_down_gets_a_sentence_and_the_next_try_works(club, scripted):
    scripted.stop()
    assert "can't be reached" in (await club.rap()).content
    scripted.start()
    assert (await club.rap()).embeds


def test_an_engines_address_is_checked_at_the_start(monkeypatch):
    monkeypatch.setenv("RAPBACK_ENGINE_URL", "127.0.0.1:8000")
    with pytest.raises(ValueError, match="must start with http"):
        create_bot()


async def test_an_engine_that_keeps_dying_is_not_said_to_be_starting(monkeypatch):
    monkeypatch.setattr("sys.executable", "false")
    engine, seconds = OwnEngine(), count(step=2)
    monkeypatch.setattr("rapback.bot.own_engine.time", SimpleNamespace(monotonic=seconds.__next__))
    engine.keep_running()
    assert "starting up" in engine.excuse()
    for _ in range(4):
        if engine.process:
            engine.process.wait()
        engine.keep_running()
    assert "keeps stopping" in engine.excuse()
    await engine.stop()


async def test_a_waiting_user_sees_their_place_in_the_queue(club, scripted):
    scripted.positions, scripted.pause = [3], 0.2
    answer = await club.rap()
    assert "number 3 in the queue" in edits(club)[0]["content"]
    assert not answer.content


async def test_screened_words_are_never_reposted(club, scripted):
    assert (await club.rap(about=f"a {BANNED}")).embeds[0].title is None
    assert "don't repeat" in (await club.rap(line=f"a {BANNED} here")).content
    scripted.answers["/v1/verses"] = failing(BadRequestError(f"No voice is called {BANNED}."))
    await club.rap(voice=BANNED)
    assert BANNED not in str(edits(club))


async def test_a_users_words_stay_words(club):
    line = "@everyone <@1> <#2> [a](https://b.example) ||c|| **go**"
    shown = (await club.rap(line=line)).embeds[0].description.splitlines()[0]
    assert shown == (
        "`A` @\u200beveryone \\<@1> \\<#2> \\[a](https\\://b.example) "
        "\\|\\|c\\|\\| **\\*\\*go\\*\\***"
    )


async def test_the_longest_verse_comes_whole_in_a_file(club):
    answer = await club.rap(scheme="AB" * 16, stanzas=8)
    assert "file" in answer.embeds[0].description.splitlines()[-1]
    assert (await answer.attachments[0].read()).decode() == make_verse("AB" * 16, 8).text


async def test_one_person_is_held_back_and_others_are_not(sqlite_url, scripted, monkeypatch):
    monkeypatch.setenv("RAPBACK_ENGINE_URL", scripted.url)
    monkeypatch.setenv("RAPBACK_COOLDOWN_VERSES", "1")
    async with open_club() as club:
        await club.rap()
        refusal = await club.rap()
        assert refusal.ephemeral
        assert "try again in" in refusal.content
        assert (await club.rap(club.bob)).embeds
        await club.env.advance_time(61)
        assert (await club.rap()).embeds


def test_a_person_waits_for_one_verse_at_a_time():
    cooldown = Cooldown(5, 60)
    with cooldown.turn(1), pytest.raises(RefusedError, match="still on"), cooldown.turn(1):
        pass


async def test_autocomplete_offers_forms_and_what_the_voice_can_do(club, scripted):
    scripted.voices = [
        scripted.voice("warm", moods=["glad"]),
        scripted.voice("cold", moods=["glum"], eras=["1970s"]),
    ]

    async def offered(option, typed, **filled):
        choices = await club.alice.autocomplete(club.channel, "rap", option, typed, **filled)
        return [choice["value"] for choice in choices]

    assert "AABBA" in await offered("scheme", "lim")
    assert (await offered("scheme", "abcabc"))[0] == "abcabc"
    assert "iambic-pentameter" in await offered("meter", "IAMB")
    assert await offered("voice", "") == ["warm", "cold"]
    assert await offered("mood", "gl", voice="cold") == ["glum"]
    assert await offered("era", "") == ["1970s"]


async def test_where_the_bot_may_not_react_it_offers_buttons(club):
    denied = {club.guild.default_role: discord.PermissionOverwrite(add_reactions=False)}
    channel = club.guild.create_text_channel("quiet", overwrites=denied)
    answer = (await club.alice.slash(channel, "rap")).response
    await club.restart()
    await club.bob.click(answer, label="Fire")
    await club.bob.click(answer, label="Makes sense")
    await club.restart()
    assert [(v.user_id, v.label) for v in await club.rows(Verdict)] == [(club.bob.id, "sense")]


async def test_a_reaction_that_discord_refuses_brings_buttons(club):
    club.env.inject_error("PUT", "/channels/*/reactions/*", status=403, code=90001)
    await club.bob.click(await club.rap(), label="Fire")
    assert [v.label for v in await club.rows(Verdict)] == ["fire"]
