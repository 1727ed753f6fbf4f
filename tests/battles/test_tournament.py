import pytest
from kit.battles import GOOD, WEAK, drop, offering, press, text_of, transcript

from rapback.bot.battles.bracket import MAX_ENTRANTS, first_round
from rapback.db.tables.battles import Entrant, Standing, StoredMatch, StoredTournament


async def host(club, command, member=None, **options):
    answer = await (member or club.alice).slash(club.channel, f"tournament {command}", **options)
    return answer.response.content


async def play(club, players, thread):
    """Play a match's one round. Whoever signed up later raps better."""
    [card] = (message for message in club.channel.history() if message.id == thread.id)
    pair = [player for player in players if player.mention in card.content]
    for _ in pair:
        player = next(p for p in pair if p.mention in offering(thread, "Drop your bars").content)
        await drop(player, thread, GOOD[0] if player is pair[-1] else WEAK)


async def test_five_players_with_a_restart_and_a_pause(ring, scripted):
    club = ring
    players = [club.alice, club.bob, club.carol, club.member("dave"), club.member("erin")]
    await host(club, "open", topics="toast, trains", rounds=1, seconds=600, vote=40)
    for player in players:
        await press(player, club.channel, "Join")
    assert "already in" in await host(club, "join", club.bob)
    assert "for the host" in await host(club, "start", club.bob)
    await press(club.alice, club.channel, "Start")

    [opener] = club.channel.threads
    await play(club, players, opener)
    await host(club, "pause")
    await club.restart()
    await club.env.advance_time(41)
    assert "Result" not in transcript(opener)
    await host(club, "resume")
    await press(club.bob, opener, "Vote blue")
    await club.env.advance_time(41)
    assert "crowd 10" in text_of(opener.last_message)

    one, other = club.channel.threads[1:]
    await play(club, players, one)
    await club.restart()
    await play(club, players, other)
    await host(club, "skip")
    await play(club, players, club.channel.threads[3])
    await host(club, "skip")

    assert f"{players[-1].mention} is the champion" in club.channel.last_message.content
    topics = [body["topic"] for _, body in scripted.requests]
    assert (topics[:3], len(topics)) == (["toast", "trains", "trains"], 4)
    assert all(body["priority"] for _, body in scripted.requests)
    records = {row.user_id: (row.wins, row.losses) for row in await club.rows(Standing)}
    assert [records[p.id] for p in players] == [(0, 1), (0, 1), (1, 1), (0, 1), (3, 0)]
    assert [await club.rows(table) for table in (StoredMatch, StoredTournament, Entrant)] == [
        []
    ] * 3


async def test_the_bot_plays_too_and_a_host_can_skip_a_player_and_cancel(
    database_url, ring, scripted
):
    club = ring
    await host(club, "open", with_bot=True, seconds=600)
    assert "already" in await host(club, "open", club.bob)
    assert "two players" in await host(club, "start")
    for player in (club.bob, club.carol):
        await host(club, "join", player)
    await host(club, "start")
    await host(club, "skip", player=club.bob)
    assert "out already" in await host(club, "leave", club.bob)
    semi, final = club.channel.threads
    assert f"{club.carol.mention} wins" in text_of(semi.last_message)
    await drop(club.carol, final, GOOD[0])
    assert scripted.requests[0][0] == "/v1/replies"
    assert scripted.requests[0][1]["priority"]

    await host(club, "cancel")
    assert "is off" in text_of(final.last_message)
    assert "no tournament" in await host(club, "pause")
    assert await club.rows(StoredMatch) == await club.rows(StoredTournament) == []


@pytest.mark.parametrize("count", range(2, MAX_ENTRANTS + 1))
def test_everyone_is_drawn_once_and_byes_go_to_the_best(count):
    pairs = [pairing.players for pairing in first_round(range(1, count + 1))]
    assert sorted(filter(None, sum(pairs, ()))) == list(range(1, count + 1))
    byes = sorted(first for first, second in pairs if second is None)
    assert byes == list(range(1, 2 * len(pairs) - count + 1))
