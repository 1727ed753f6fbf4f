"""Old verses are shown again only by the server's rules of today."""

import pytest
from kit.scripted import make_verse

from rapback.bot.commands.house_rules import house_rules


@pytest.fixture
def block(club, scripted):
    scripted.answers["/v1/screenings"] = lambda body: {
        "allowed": not any(word in body["text"] for word in body.get("blocked_words", []))
    }

    async def block_word(word):
        async with house_rules(club.rapback).changing(club.guild.id) as rules:
            rules.blocked_words = [word]

    return block_word


async def test_top_hides_a_verse_whose_word_was_blocked_later(club, block):
    async def top():
        [embed] = (await club.bob.slash(club.channel, "top")).response.embeds
        return [field.value for field in embed.fields]

    for line in ("I eat my kale at night", "I eat my toast at night"):
        await club.alice.react(await club.rap(line=line), "🔥")
    assert len(await top()) == 2
    await block("kale")
    [left] = await top()
    assert "toast" in left


async def test_the_study_deals_no_such_verse(club, scripted, block):
    async def dealt(member):
        return (await member.slash(club.channel, "rate")).response.embeds[0].description

    lines = iter(["I eat my kale at night", "I eat my toast at night"])
    scripted.answers["/v1/verses"] = lambda body: make_verse(line=next(lines))
    assert "kale" in await dealt(club.alice)
    await block("kale")
    assert ["toast" in await dealt(member) for member in (club.bob, club.carol)] == [True] * 2
