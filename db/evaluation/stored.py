"""The database's verdicts, as totals for a report or as rows for a file."""

import csv
import json
from collections.abc import AsyncIterator, Sequence
from functools import lru_cache
from typing import Any, TextIO

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from rapback.db.pseudonyms import pseudonyms
from rapback.db.tables.ratings import Tally, Verdict
from rapback.db.tables.verses import StoredVerse

COLUMNS = (
    *("verse", "rater", "label", "voice", "style", "language", "scheme"),
    *("model", "seed", "blind", "server", "posted_at", "text"),
)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "＝", "＋", "－", "＠")


async def tallies(
    session: AsyncSession, guild_id: int | None = None, blind_only: bool = False
) -> Sequence[Sequence[Any]]:
    """Give rows for `Ratings.from_tallies`, from one server or from all."""
    query = select(
        *(Tally.voice, Tally.language, Tally.scheme),
        *(Tally.verses, Tally.fire, Tally.sense, Tally.nonsense),
    )
    connection = await session.connection()
    rows = await connection.execute(query.where(*_only(Tally, guild_id, blind_only)))
    # Tens of thousands of `Row`s, kept alive, would set off full garbage collections.
    return list(map(tuple, rows))


async def verdicts(
    session: AsyncSession, guild_id: int | None = None, blind_only: bool = False
) -> AsyncIterator[dict[str, Any]]:
    """Give a row for each verdict, with no account's ID and no prompt."""
    pseudonym = lru_cache(10_000)(await pseudonyms(session))
    verse = StoredVerse
    query = (
        select(
            *(verse.id, Verdict.user_id, Verdict.label, verse.voice, verse.style, verse.language),
            *(verse.scheme, verse.model, verse.seed, verse.blind, verse.guild_id, verse.created_at),
            verse.answer["text"].as_string(),
        )
        .join(verse, verse.id == Verdict.verse_id)
        .where(*_only(verse, guild_id, blind_only))
        .order_by(Verdict.verse_id, Verdict.user_id)
    )
    async for rows in (await session.stream(query)).partitions(2000):
        for verse_id, user_id, *plain, server, posted_at, text in rows:
            # A spreadsheet would round a bare 19-digit ID.
            ids = (f"v{verse_id}", pseudonym(user_id))
            rest = (f"s{server}" if server else "", posted_at.isoformat(), text or "")
            yield dict(zip(COLUMNS, (*ids, *plain, *rest), strict=True))


async def write_jsonl(rows: AsyncIterator[dict[str, Any]], out: TextIO) -> None:
    async for row in rows:
        out.write(json.dumps(row) + "\n")


async def write_csv(rows: AsyncIterator[dict[str, Any]], out: TextIO) -> None:
    writer = csv.writer(out)
    writer.writerow(COLUMNS)
    async for row in rows:
        writer.writerow(_inert(cell) for cell in row.values())


def _inert(cell: object) -> object:
    """Keep a spreadsheet from running a cell as a formula."""
    is_risky = isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_risky else cell


def _only(table: type[Tally | StoredVerse], guild_id: int | None, blind_only: bool) -> list[Any]:
    conditions: list[Any] = [table.blind] if blind_only else []
    return conditions if guild_id is None else [*conditions, table.guild_id == guild_id]
