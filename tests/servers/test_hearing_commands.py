import io

from PIL import Image

from rapback.bot.commands.pronounce import MAX_PARTS
from rapback.engine.sound.english.lessons import sounding_like

VERSE = [
    "The cat is sleeping on the mat",
    "The dog is barking at the moon",
    "I think about my yellow hat",
    "I hope to see my brother soon",
]


def fields(message):
    return {field.name: field.value for field in message.embeds[0].fields}


async def test_the_option_the_form_and_the_menu_give_one_analysis(live_club, run):
    club = live_club
    typed = await run(club.alice, "analyze", text=" / ".join(VERSE))
    form = await club.alice.slash(club.channel, "analyze")
    filled = (await club.alice.submit_modal(form, {"text": "\r\n".join(VERSE)})).response
    message = await club.bob.send(club.channel, "[Verse 1]\n> " + "\n> ".join(VERSE))
    picked = (await club.alice.context_menu(club.channel, "Analyze", message)).response

    assert fields(typed)["Scheme"] == "ABAB"
    assert fields(typed)["Meter"] == "iambic tetrameter"
    assert int(fields(typed)["Rhyme density"].partition("%")[0]) >= 12
    assert typed.embeds[0].description.splitlines()[:2] == [
        "`A` The cat is sleeping on the **mat**",
        "`○ ● ○ ●○ ● ○ ●  1+1+1+2+1+1+1 = 8`",
    ]
    assert Image.open(io.BytesIO(await typed.attachments[0].read())).format == "PNG"
    for other in (filled, picked):
        assert other.embeds[0].description == typed.embeds[0].description
        assert fields(other) == fields(typed)


async def test_the_menu_reads_the_bots_own_verse(live_club):
    verse = await live_club.rap(scheme="AA", meter="4", effort="fast")
    heard = (await live_club.bob.context_menu(live_club.channel, "Analyze", verse)).response
    assert fields(heard)["Scheme"] == "AA"


async def test_awkward_text_gets_an_analysis_or_a_reason(live_club, run):
    alice = live_club.alice
    long = await run(alice, "analyze", text=" / ".join(VERSE * 25))
    assert len(long.embeds[0]) <= 6000
    whole = next(file for file in long.attachments if file.filename == "analysis.txt")
    assert (await whole.read()).decode().count(" = 8") == 100

    marked = await run(alice, "analyze", text="hey @everyone <#1> it's late / so *what*, I'll wait")
    assert "@everyone" not in marked.embeds[0].description
    assert "no words" in (await run(alice, "analyze", text="🔥🔥")).content
    photo = await alice.send(live_club.channel, attachments=[("a.png", b"x")])
    answer = (await alice.context_menu(live_club.channel, "Analyze", photo)).response
    assert answer.ephemeral
    assert "no text" in answer.content


async def test_rhymes_come_in_three_kinds(live_club, run):
    found = fields(await run(live_club.alice, "rhymes", word="Money"))
    assert {"funny", "honey"} <= set(found["Perfect"].split(", "))
    assert "*None*" not in found.values()
    assert "Give a word" in (await run(live_club.alice, "rhymes", word="?!")).content


async def test_nothing_is_reposted_past_the_screen(live_club, admin, run):
    club = live_club
    await run(admin, "settings block", words="honey")
    message = await club.bob.send(club.channel, "I like ho||ne||y on my toast")
    form = await club.alice.slash(club.channel, "analyze")
    refusals = [
        (await club.alice.submit_modal(form, {"text": "sweet\nas HONEY"})).response,
        (await club.alice.context_menu(club.channel, "Analyze", message)).response,
        await run(club.alice, "analyze", text="this shit is late"),
        await run(club.alice, "rhymes", word="honey"),
        await run(admin, "pronounce teach", word="hny", sounds_like="honey"),
        await run(admin, "pronounce teach", word="honey", sounds_like="bee"),
    ]
    for refusal in refusals:
        assert refusal.content
        assert not (refusal.embeds or refusal.attachments or "honey" in refusal.content.lower())
    assert "None yet" in (await run(club.bob, "pronounce list")).embeds[0].description
    assert "honey" not in str(fields(await run(club.alice, "rhymes", word="money")))


async def test_a_taught_word_is_heard_in_that_server_until_it_is_forgotten(
    live_club, moderator, run
):
    club, couplet = live_club, "I went to town with Xyler / and then we crossed the bridge"

    async def scheme(member=club.alice, where=None):
        return fields(await run(member, "analyze", where, text=couplet))["Scheme"]

    assert await scheme() == "AB"
    lesson = await run(moderator, "pronounce teach", word=" “XYLER” ", sounds_like="a-FRIDGE")
    assert "`○●`" in lesson.content
    assert "bridge" in lesson.content
    await club.restart()
    assert await scheme() == "AA"
    listed = await run(club.bob, "pronounce list")
    assert listed.embeds[0].description == "**xyler** sounds like a-FRIDGE"

    elsewhere = club.env.create_guild()
    stranger = elsewhere.add_member(club.env.create_user("stranger"))
    assert await scheme(stranger, elsewhere.create_text_channel("other")) == "AB"

    offered = await moderator.autocomplete(club.channel, "pronounce forget", "word", "XY")
    assert [choice["value"] for choice in offered] == ["xyler"]
    assert "Manage Messages" in (await run(club.bob, "pronounce forget", word="xyler")).content
    assert "Forgotten" in (await run(moderator, "pronounce forget", word="Xyler")).content
    assert await scheme() == "AB"
    assert "wasn't taught" in (await run(moderator, "pronounce forget", word="xyler")).content


async def test_a_lesson_that_would_not_work_is_refused(live_club, moderator, run):
    for member, word, like, reason in [
        (live_club.bob, "xyler", "fridge", "Manage Messages"),
        (moderator, "jay-z", "jay zee", "one word"),
        (moderator, "🔥", "fire", "one word"),
        (moderator, "xyler", "???", "Spell the sound"),
        (moderator, "xyler", "la " * (MAX_PARTS + 1), "Spell the sound"),
        (moderator, '""', "fridge", "blank"),
    ]:
        answer = await run(member, "pronounce teach", word=word, sounds_like=like)
        assert reason in answer.content
    assert "None yet" in (await run(moderator, "pronounce list")).embeds[0].description
    for word, like in [("brdg", "bridge"), ("hook", "hewk")]:
        answer = await run(moderator, "pronounce teach", word=word, sounds_like=like)
        assert "Learned" in answer.content
    assert len(sounding_like("la " * MAX_PARTS)) == 2 * MAX_PARTS
