"""The one writer of verses and ratings. It keeps reactions, verdicts and totals in step."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import Row, bindparam, delete, insert, select, update
from sqlalchemy.ext.asyncio import AsyncSession

from rapback.db.base import Base, now
from rapback.db.changes import Change, Deleted, Mark, Posted, Reread
from rapback.db.database import upsert
from rapback.db.intervals import wilson
from rapback.db.labels import EMOJI, POINTS, Kind, Label, verdict
from rapback.db.pseudonyms import pseudonyms
from rapback.db.tables.privacy import Erasure, Installation
from rapback.db.tables.ratings import Reaction, Tally, Verdict
from rapback.db.tables.verses import TERMINAL, WITHDRAWN, StoredVerse

BATCH = 2000
"""The most changes to apply at once: databases limit a statement's parameters."""

Marks = dict[int, set[Mark]]
Verses = dict[int, Row[Any]]


async def lock(session: AsyncSession) -> None:
    """Keep other writers of ratings waiting until this transaction ends."""
    await session.execute(update(Installation).values(id=Installation.id))


async def apply(session: AsyncSession, changes: Sequence[Change]) -> None:
    """Apply up to `BATCH` changes in order, with a fixed number of statements."""
    await lock(session)
    if posted := [_verse_row(change) for change in changes if isinstance(change, Posted)]:
        await session.execute(upsert(session, StoredVerse).on_conflict_do_nothing(), posted)
    if deleted := [change.verse_id for change in changes if isinstance(change, Deleted)]:
        await session.execute(
            update(StoredVerse).where(StoredVerse.id.in_(deleted)).values(WITHDRAWN)
        )
    guilds = {change.verse_id: change.guild_id for change in changes}
    columns = ["id", "created_at", *_keys(Tally)]
    found = await session.execute(
        select(*(StoredVerse.__table__.c[name] for name in columns)).where(
            StoredVerse.id.in_(guilds)
        )
    )
    verses = {verse.id: verse for verse in found}
    before = await _marks(session, guilds)
    after = {verse_id: set(marks) for verse_id, marks in before.items()}
    erased = await _erased(session, changes, verses)
    for change in changes:
        marks = after[change.verse_id]
        if isinstance(change, Reread):
            kept = {m for m in change.marks if m in marks or (change.verse_id, m) not in erased}
            change = change.model_copy(update={"marks": kept})
        after[change.verse_id] = change.after(marks)
    await _write_marks(session, before, after, guilds)
    await _write_verdicts(session, verses, after)


def score(counts: Mapping[Label, int]) -> float:
    """Give a lower bound on a verse's mean points, so that one lone 🔥 doesn't top the chart."""
    if not (size := sum(counts.values())):
        return 0
    return wilson(sum(POINTS[label] * count for label, count in counts.items()) / size, size)[0]


def _verse_row(posted: Posted) -> dict[str, Any]:
    return {
        "id": posted.verse_id,
        "answer": posted.verse.model_dump(mode="json"),
        "created_at": posted.at,
        "active_at": posted.at,
        **posted.model_dump(exclude={"type", "verse_id", "verse", "at"}),
        # The engine takes a style in any case, and taste must count it as one.
        "style": posted.style.lower(),
        **posted.verse.model_dump(include={"voice", "model", "seed", "language", "scheme"}),
    }


async def _marks(session: AsyncSession, verse_ids: Collection[int]) -> Marks:
    marks: Marks = {verse_id: set() for verse_id in verse_ids}
    rows = await session.execute(
        select(*Reaction.__table__.primary_key).where(Reaction.verse_id.in_(verse_ids))
    )
    for verse_id, user_id, emoji, kind in rows.all():
        marks[verse_id].add(Mark(user_id, emoji, kind))
    return marks


async def _erased(
    session: AsyncSession, changes: Sequence[Change], verses: Verses
) -> set[tuple[int, Mark]]:
    """Find reactions, read back from Discord, on verses older than their owner's erasure."""
    rereads = [c for c in changes if isinstance(c, Reread) and c.verse_id in verses]
    if not rereads:
        return set()
    oldest = min(verses[reread.verse_id].created_at for reread in rereads)
    rows = await session.scalars(select(Erasure).where(Erasure.erased_at >= oldest))
    if not (erasures := {row.pseudonym: row.erased_at for row in rows}):
        return set()
    pseudonym = await pseudonyms(session)
    return {
        (reread.verse_id, mark)
        for reread in rereads
        for mark in reread.marks
        if (erased_at := erasures.get(pseudonym(mark.user_id)))
        and erased_at >= verses[reread.verse_id].created_at
    }


async def _write_marks(
    session: AsyncSession, before: Marks, after: Marks, guilds: Mapping[int, int | None]
) -> None:
    moment = now()
    gone = [(key, *mark) for key in before for mark in before[key] - after[key]]
    new = [
        {"verse_id": key, "guild_id": guilds[key], "created_at": moment, **mark._asdict()}
        for key in before
        for mark in after[key] - before[key]
    ]
    await _replace(session, Reaction, gone, new)


async def _write_verdicts(session: AsyncSession, verses: Verses, marks: Marks) -> None:
    rows = await session.execute(
        select(Verdict.verse_id, Verdict.user_id, Verdict.label).where(Verdict.verse_id.in_(verses))
    )
    before = {(verse_id, user_id): label for verse_id, user_id, label in rows.all()}
    people: dict[tuple[int, int], list[tuple[str, Kind]]] = defaultdict(list)
    for verse_id in verses:
        for user_id, emoji, kind in marks[verse_id]:
            people[verse_id, user_id].append((emoji, kind))
    after = {key: verdict(reactions) for key, reactions in people.items()}
    gone = [key for key, label in before.items() if after.get(key) != label]
    new = [
        {"verse_id": key, "user_id": user_id, "guild_id": verses[key].guild_id, "label": label}
        for (key, user_id), label in after.items()
        if before.get((key, user_id)) != label
    ]
    await _replace(session, Verdict, gone, new)
    counts = {verse_id: dict.fromkeys(EMOJI, 0) for verse_id in verses}
    for (verse_id, _), label in after.items():
        counts[verse_id][label] += 1
    await _write_totals(session, verses, counts)


async def _write_totals(
    session: AsyncSession, verses: Verses, counts: Mapping[int, Mapping[Any, int]]
) -> None:
    keys = _keys(Tally)
    moves: Counter[tuple[Any, ...]] = Counter()
    recounted = []
    for verse_id, verse in verses.items():
        old = {**verse._asdict(), "guild_id": verse.guild_id or TERMINAL}
        new = {**old, **counts[verse_id]}
        if new == old:
            continue
        for state, move in ((old, -1), (new, 1)):
            if any(state[label] for label in EMOJI):
                moves[tuple(state[key] for key in keys)] += move
        rank = score(counts[verse_id])
        recounted.append({"id": verse_id, "score": rank, "active_at": now(), **counts[verse_id]})
    if not recounted:
        return
    await session.execute(update(StoredVerse), recounted)
    add = upsert(session, Tally)
    await session.execute(
        add.on_conflict_do_update(
            index_elements=keys, set_={"verses": Tally.verses + add.excluded.verses}
        ),
        [dict(zip(keys, key, strict=True), verses=move) for key, move in moves.items()],
    )
    await _replace(session, Tally, list(moves), [], Tally.verses == 0)


def _keys(table: type[Base]) -> list[str]:
    return [column.name for column in table.__table__.primary_key]


async def _replace(
    session: AsyncSession,
    table: type[Base],
    gone: Sequence[tuple[Any, ...]],
    new: Sequence[dict[str, Any]],
    *conditions: Any,
) -> None:
    """Delete rows by primary key, then insert others."""
    connection = await session.connection()
    keys = _keys(table)
    if gone:
        matches = (table.__table__.c[key] == bindparam(key) for key in keys)
        await connection.execute(
            delete(table).where(*matches, *conditions),
            [dict(zip(keys, row, strict=True)) for row in gone],
        )
    if new:
        await connection.execute(insert(table), new)
