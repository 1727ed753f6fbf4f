import discord
from kit.battles import GOOD, WEAK, begin, drop, mention, offering, press, text_of, transcript
from kit.scripted import BANNED

from rapback.db.tables.battles import CrowdVote, Standing, StoredMatch
from rapback.db.tables.verses import StoredVerse
from rapback.engine.schemas.errors import BusyError


def unavailable(body):
    raise BusyError("Too many verses.")


async def ratings(club):
    return {row.user_id: round(row.rating) for row in await club.rows(Standing)}


async def test_a_whole_match_against_the_real_engine_with_a_restart(live_club):
    club = live_club
    await club.alice.slash(club.channel, "battle", rounds=2, about="winning", seconds=600)
    [thread] = club.channel.threads
    await drop(club.alice, thread, GOOD[0])
    await club.restart()
    await mention(club, club.alice, thread, GOOD[2])

    first, second = sorted(await club.rows(StoredVerse), key=lambda verse: verse.id)
    assert second.request["rounds"] == [{"text": GOOD[0], "reply": first.verse.text}]
    assert "win / begin" in transcript(thread)
    assert transcript(thread).count(": the judge") == 2
    # The tiny model writes nonsense, in perfect rhyme.
    assert f"{club.alice.mention} wins" in text_of(thread.last_message)
    assert await ratings(club) == {club.alice.id: 1016}
    assert await club.rows(StoredMatch) == []


async def test_two_members_and_a_crowd(database_url, ring):
    club, dave = ring, ring.member("dave")
    await club.alice.slash(club.channel, "battle", opponent=club.bob, rounds=1, vote=40)
    for member, refusal in ((club.alice, "for your opponent"), (club.carol, "for the two")):
        assert refusal in (await press(member, club.channel, "Accept")).response.content
    await press(club.bob, club.channel, "Accept")
    [thread] = club.channel.threads
    assert "isn't your turn" in (await press(club.bob, thread, "Drop your bars")).response.content
    await drop(club.alice, thread, WEAK)
    await drop(club.bob, thread, GOOD[1])

    hers, his = (m for m in thread.history() if m.embeds and m.embeds[0].title == "Round 1")
    for member, verse in ((club.alice, hers), (club.bob, his), (club.carol, his), (dave, his)):
        await member.react(verse, "🔥")
    assert "don't vote" in (await press(club.bob, thread, "Vote blue")).response.content
    await press(dave, thread, "Vote blue")
    await press(dave, thread, "Vote red")
    await club.restart()
    await club.env.advance_time(41)

    result = text_of(thread.last_message)
    assert f"{club.bob.mention} wins" in result
    assert result.count("crowd 10 (1 vote)") == 2
    board = (await club.alice.slash(club.channel, "leaderboard")).response.embeds[0].description
    assert board.splitlines() == [
        f"` 1` {club.bob.mention} **1016** · 1 won, 0 lost",
        f"` 2` {club.alice.mention} **984** · 0 won, 1 lost",
    ]
    assert await club.rows(CrowdVote) == []


async def test_matches_run_side_by_side_and_end_by_clock_or_forfeit(ring):
    club, dave = ring, ring.member("dave")
    denied = {club.guild.default_role: discord.PermissionOverwrite(create_public_threads=False)}
    plain = club.guild.create_text_channel("plain", overwrites=denied)
    thread = await begin(club, club.alice, club.bob, seconds=60)
    assert (await begin(club, club.carol, dave, plain, seconds=600)).id == plain.id
    assert "already" in (await club.bob.slash(club.channel, "battle")).response.content

    await drop(club.alice, thread, GOOD[0])
    await club.env.advance_time(61)
    assert f"{club.bob.mention} ran out of time" in text_of(thread.last_message)
    await club.carol.click(
        (await press(club.carol, plain, "Forfeit")).response, label="Yes, forfeit"
    )
    assert f"{dave.mention} wins" in transcript(plain)
    # No one rapped in the second match.
    assert await ratings(club) == {club.alice.id: 1016, club.bob.id: 984}


async def test_a_verse_that_cannot_be_played_is_explained_and_kept(ring):
    club = ring
    thread = await begin(club, club.alice, club.bob, seconds=600)
    for _ in range(2):
        await club.alice.send(thread, "typed with no mention")
    assert transcript(thread).count("if that was your verse") == 1
    for bars, why in (("🔥🔥", "no words"), ("la\n" * 17, "16 lines"), (BANNED, "your turn")):
        assert why in (await drop(club.alice, thread, bars)).followups[0].content
    assert BANNED not in transcript(thread)
    assert BANNED in str((await press(club.alice, thread, "Drop your bars")).modal)
    refusal = await club.carol.slash(club.channel, "battle", about=BANNED)
    assert "another topic" in refusal.response.content


async def test_no_one_loses_on_time_while_the_engine_is_away(ring, scripted):
    club = ring
    await club.alice.slash(club.channel, "battle", rounds=2, seconds=40)
    [thread] = club.channel.threads
    scripted.stop()
    await club.env.advance_time(41)
    scripted.start()
    judging = scripted.answers["/v1/judgements"]
    scripted.answers["/v1/judgements"] = unavailable
    await drop(club.alice, thread, GOOD[0])
    await club.env.advance_time(45)
    assert transcript(thread).count("clock is stopped") == 1
    scripted.answers["/v1/judgements"] = judging
    await club.env.advance_time(30)
    assert "round 2 of 2" in offering(thread, "Drop your bars").content


async def test_a_match_leaves_a_deleted_thread_and_ends_with_an_erasure(ring):
    club = ring
    thread = await begin(club, club.alice, club.bob, seconds=600)
    await drop(club.alice, thread, GOOD[0])
    await club.env.bot.get_channel(thread.id).delete()
    await club.env.settle()
    assert club.bob.mention in offering(club.channel, "Drop your bars").content

    shown = (await club.alice.slash(club.channel, "mydata")).response
    await club.alice.click(shown, label="Erase")
    await club.alice.click(shown, label="Yes, erase it all")
    assert "A player has left" in text_of(club.channel.last_message)
    assert await club.rows(StoredMatch) == await club.rows(Standing) == []


async def test_a_match_in_a_dm(ring):
    user = ring.alice.user
    await user.slash("battle", rounds=1, seconds=600)
    await user.send_dm(GOOD[0])
    assert f"{user.mention} wins" in text_of(user.dm_channel.last_message)
    assert await ring.rows(Standing) == []
