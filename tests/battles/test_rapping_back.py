from kit.battles import mention, press
from kit.scripted import BANNED

from rapback.db.tables.verses import StoredVerse


def heard(scripted):
    return [body["text"] for path, body in scripted.requests if path == "/v1/replies"]


async def test_a_mention_a_dm_a_reply_and_the_menu_get_a_verse(club, scripted):
    challenge = await mention(club, club.alice, club.channel, "your bars are weak")
    verse = club.channel.last_message
    assert verse.reference.message_id == challenge.id
    await club.bob.send(club.channel, "and so is that", reply_to=verse)
    await club.carol.send_dm("just between us")
    chatter = await club.alice.send(club.channel, "nice weather")
    answer = await club.bob.context_menu(club.channel, "Rap back", chatter)
    await club.bob.context_menu(club.channel, "Rap back", verse)

    stored = {each.id: each for each in await club.rows(StoredVerse)}
    said = stored[verse.id].verse.text
    typed = ["your bars are weak", "and so is that", "just between us", "nice weather"]
    assert heard(scripted) == [*typed, said]
    assert len(stored) == 5
    assert scripted.requests[1][1]["rounds"] == [{"text": "", "reply": said}]
    assert stored[answer.response.id].user_id == club.alice.id


async def test_other_bots_are_ignored(club, scripted):
    robot = club.guild.add_member(club.env.create_user("robot", bot=True))
    await mention(club, robot, club.channel, "beep")
    assert len(club.channel.history()) == 1


async def test_a_reply_that_arrives_empty_is_given_a_way_in(club, scripted):
    verse = await club.rap()
    await club.bob.send(club.channel, "I can do better", reply_to=verse)
    assert "didn't let me read" in club.channel.last_message.content
    form = await press(club.bob, club.channel, "Rap back")
    await club.restart()
    answer = (await club.bob.submit_modal(form, {"bars": "I do **better** @everyone"})).response
    assert heard(scripted) == ["I do **better** @everyone"]
    assert "> I do \\*\\*better\\*\\* @\u200beveryone" in answer.content
    assert answer.embeds


async def test_words_from_the_button_are_reposted_only_if_they_pass_the_screen(club):
    form = await club.bob.click(await club.rap(), label="Rap back")
    answer = (await club.bob.submit_modal(form, {"bars": f"you {BANNED}"})).response
    assert answer.embeds
    assert not answer.content
