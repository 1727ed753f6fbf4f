import random

from kit.ratings import apply, posted, rated, reacted

from rapback.db.taste import Opinion, Writer, choose, opinions


async def test_a_person_has_one_vote_and_a_server_its_own_taste(database):
    zealot = [c for n in range(100, 200) for c in (posted(n, voice="a"), reacted(n, 50, "🔥"))]
    pair = rated(2, "🔥🔥", voice="b")
    elsewhere = rated(3, "🔥🔥🔥", guild_id=2, voice="c")
    await apply(database, *rated(1, "👎👎👍", voice="a"), *zealot, *pair, *elsewhere)
    async with database.session() as session:
        assert await opinions(session, 1) == {Writer("a"): Opinion(2, 0.5), Writer("b"): Opinion()}


def test_the_favourite_is_chosen_most_and_the_untried_still_gets_turns():
    liked, disliked, new = writers = [Writer("a"), Writer("b"), Writer("a", "odd")]
    taste, rng = {liked: Opinion(12, 10), disliked: Opinion(12, 3)}, random.Random(0)
    picks = [choose(writers, taste, rng) for _ in range(1000)]
    assert picks.count(liked) > 700
    assert picks.count(new) > 150
    assert picks.count(disliked) < 10
