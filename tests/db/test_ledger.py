import random
from collections import Counter
from datetime import timedelta
from itertools import permutations

import pytest
from kit.ratings import apply, posted, rated, reacted, rows
from sqlalchemy import update

from rapback.db import privacy
from rapback.db.base import now
from rapback.db.changes import Cleared, Reread, Voted
from rapback.db.database import Database, DatabaseDownError
from rapback.db.journal import Journal
from rapback.db.labels import verdict
from rapback.db.tables.ratings import Reaction, Tally, Verdict
from rapback.db.tables.verses import StoredVerse

SPLIT = (Tally.fire, Tally.sense, Tally.nonsense, Tally.verses)


@pytest.mark.parametrize(
    ("reactions", "expected"),
    [
        ([("👍🏽", "normal")], "sense"),
        ([("👍\ufe0f", "normal"), ("🔥", "burst")], "fire"),
        ([("🔥", "burst"), ("👍", "normal"), ("👎🏻", "normal")], "nonsense"),
        ([("👎", "normal"), ("👍", "button")], "sense"),
    ],
)
def test_one_person_has_one_verdict_in_any_order(reactions, expected):
    assert {verdict(order) for order in permutations(reactions)} == {expected}


async def test_a_reaction_may_come_before_its_verse(database):
    await apply(database, reacted(1, 7, "🔥"), reacted(2, 7, "🔥"))
    assert await rows(database, Verdict.label) == []
    await apply(database, posted(1))
    assert await rows(database, Verdict.verse_id, Verdict.label) == [(1, "fire")]

    for days, left in ((0, [(1,), (2,)]), (2, [(1,)])):
        async with database.session() as session:
            await session.execute(update(Reaction).values(created_at=now() - timedelta(days=days)))
            await privacy.drop_strays(session)
        assert await rows(database, Reaction.verse_id) == left


async def test_tones_and_bursts_are_removed_one_by_one(database):
    marks = [("👍", "normal"), ("👍🏿", "normal"), ("👍", "burst")]
    await apply(database, posted(1), *(reacted(1, 7, *mark) for mark in marks))
    for mark in marks:
        assert await rows(database, Verdict.label) == [("sense",)]
        await apply(database, reacted(1, 7, *mark, added=False))
    assert await rows(database, Verdict.label) == await rows(database, *SPLIT) == []


async def test_buttons_outlast_clears_and_rereads(database):
    await apply(database, *rated(1, "👎👎"), Voted(verse_id=1, user_id=1, label="fire"))
    await apply(database, Cleared(verse_id=1), Reread(verse_id=1, marks=set()))
    assert await rows(database, Verdict.user_id, Verdict.label) == [(1, "fire")]


async def test_totals_match_a_recount_after_any_history_with_repeats(database):
    rng, held = random.Random(0), set()
    await apply(database, *(posted(n) for n in range(8)))
    for _ in range(12):
        batch = []
        for _ in range(40):
            key, added = (
                (rng.randrange(8), rng.randrange(5), rng.choice("🔥👍👎")),
                rng.random() < 0.5,
            )
            (held.add if added else held.discard)(key)
            batch.append(reacted(*key, added=added))
        for _ in range(rng.choice((1, 2))):
            await apply(database, *batch)

    best = {}
    for emoji, label in (("👍", "sense"), ("🔥", "fire"), ("👎", "nonsense")):
        best |= {(verse, user): label for verse, user, each in held if each == emoji}
    found = await rows(database, Verdict.verse_id, Verdict.user_id, Verdict.label)
    assert found == sorted((*key, label) for key, label in best.items())
    counts = Counter((verse, label) for (verse, _), label in best.items())
    splits = Counter(
        tuple(counts[n, each] for each in ("fire", "sense", "nonsense")) for n in range(8)
    )
    assert await rows(database, *SPLIT) == sorted((*s, n) for s, n in splits.items() if any(s))


async def test_an_outage_and_a_restart_delay_ratings_and_drop_none(
    sqlite_url, postgres, tmp_path, monkeypatch
):
    monkeypatch.setenv("RAPBACK_DATABASE_URL", postgres.new_database())
    async with Database() as database:
        journal = Journal(database, tmp_path, "test")
        postgres.crash()
        try:
            for change in rated(1, "🔥👎"):
                journal.record(change)
            with pytest.raises(DatabaseDownError):
                await journal.flush()
            await journal.close()
        finally:
            postgres.start()
        await Journal(database, tmp_path, "test").close()
        assert await rows(database, Verdict.label) == [("fire",), ("nonsense",)]


async def test_erased_words_leave_no_trace_in_sqlites_files(sqlite_url, tmp_path):
    def on_disk():
        return any(b"a private topic" in path.read_bytes() for path in tmp_path.iterdir())

    async with Database() as database:
        journal = Journal(database, tmp_path, "test")
        journal.record(posted(1, user_id=7))
        await journal.drain()
        assert on_disk()
        await privacy.erase_user(database, 7)
        journal.scrub()
        assert not on_disk()
        assert await rows(database, StoredVerse.user_id) == [(None,)]
        await journal.close()
