from kit.chat import VERSE
from kit.scripted import make_verse

from rapback.bot.commands.house_rules import house_rules
from rapback.db.tables.ratings import Verdict
from rapback.db.tables.verses import StoredVerse


async def menu_under(club, message):
    return (await club.bob.click(message, label="Redo line")).response


async def redo(club, message, number):
    menu = await menu_under(club, message)
    return (await club.bob.select(menu, [f"{number}-{number}"])).response


async def test_a_redone_verse_is_another_verse_even_across_restarts(live_club):
    club = live_club
    first = await club.rap(scheme="AA", meter="4", about="cats", effort="fast")
    await club.carol.react(first, "🔥")
    await club.restart()
    menu = await menu_under(club, first)
    await club.restart()
    second = (await club.bob.select(menu, ["2-2"])).response

    old, new = sorted(await club.rows(StoredVerse), key=lambda stored: stored.id)
    assert (menu.ephemeral, second.ephemeral, second.embeds[0].title) == (True, False, "cats")
    assert [a == b for a, b in zip(old.verse.lines, new.verse.lines, strict=True)] == [True, False]
    assert (new.id, new.user_id, new.voice) == (second.id, club.alice.id, "rapback")
    assert (old.fire, new.fire) == (1, 0)
    assert [verdict.verse_id for verdict in await club.rows(Verdict)] == [first.id]


async def test_a_users_own_verse_is_credited_to_no_voice(live_club):
    club = live_club
    shown = await club.alice.slash(club.channel, "fix", scheme="couplet", meter="10")
    await club.restart()
    fixed = (await club.alice.submit_modal(shown, {"bars": f"{VERSE[0]}\nThat cat"})).response
    assert fixed.embeds[0].fields[0].value == "I changed line 2."
    assert fixed.embeds[0].footer.text == "AA · 10 syllables · voice: fix"
    await redo(club, fixed, 2)
    rows = await club.rows(StoredVerse)
    assert [(row.voice, row.verse.lines[0].text) for row in rows] == [("fix", VERSE[0])] * 2


async def test_redo_carries_on_the_challenge_and_the_lines_thrown_out(club, scripted):
    scripted.answers["/v1/repairs"] = lambda body: make_verse(line="A new line for the night")
    await club.alice.send(club.channel, f"<@{club.env.bot.user.id}> you are slow")
    again = await redo(club, club.channel.last_message, 1)
    await redo(club, again, 1)
    body = scripted.requests[-1][1]
    assert (body["challenge"], body["voice"]) == ("you are slow", "rapback")
    assert body["avoid"] == [make_verse().lines[0].text]


async def test_any_line_of_the_longest_verse_can_be_chosen(club, scripted):
    scripted.answers["/v1/repairs"] = lambda body: make_verse()
    menu = await menu_under(club, await club.rap(scheme="AB" * 16, stanzas=8, voice="gone"))
    await club.bob.select(menu, ["251-256"])
    await club.bob.select(menu, ["256-256"])
    body = scripted.requests[-1][1]
    assert body["redo"] == 256 and "voice" not in body


async def test_a_deleted_verse_is_not_brought_back(club, scripted):
    menu = await menu_under(club, verse := await club.rap())
    await club.env.bot.get_channel(club.channel.id).get_partial_message(verse.id).delete()
    await club.env.settle()
    assert "no longer have" in (await club.bob.select(menu, ["1-1"])).response.content
    assert len(scripted.requests) == 1


async def test_a_voice_with_two_languages_is_offered_in_both(club, scripted):
    scripted.voices = [
        scripted.voice("rapback"),
        scripted.voice("guest", moods=["hype"]),
        scripted.voice("guest", language="hi", eras=["1970s"]),
    ]
    for command in ("rap", "fix"):
        choices = await club.alice.autocomplete(club.channel, command, "voice", "", language="hi")
        assert [choice["value"] for choice in choices] == ["guest"]
    await club.rap(voice="guest", era="1970s")
    await club.alice.slash(club.channel, "rate", language="hi")
    async with house_rules(club.rapback).changing(club.guild.id) as rules:
        rules.language = "hi"
    await club.rap(voice="guest")
    await club.rap(voice="guest", mood="hype")
    await club.rap(voice="rapback")
    assert [body.get("language") for _, body in scripted.requests] == ["hi"] * 3 + ["en", None]
