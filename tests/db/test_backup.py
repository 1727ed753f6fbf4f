import pytest
from kit.ratings import apply, rated
from sqlalchemy import select

from rapback.db.backup import back_up, restore
from rapback.db.database import Database
from rapback.db.settings import sqlite_url as url_of
from rapback.db.tables import tables
from rapback.engine.schemas.errors import BadRequestError


async def everything(database):
    async with database.session() as session:
        found = {t: await session.execute(select(t.__table__)) for t in tables()}
        return {table: sorted(map(repr, rows)) for table, rows in found.items()}


async def test_a_backup_carries_everything_between_databases(database, tmp_path):
    async with Database(url_of(tmp_path / "first")) as first:
        await apply(first, *rated(2**62, "🔥👎", line="चलो 🍕"), *rated(2, "👍"))
        await back_up(first, tmp_path / "a")
        original = await everything(first)
    await restore(database, tmp_path / "a")
    assert await everything(database) == original

    await back_up(database, tmp_path / "b")
    async with Database(url_of(tmp_path / "last")) as last:
        await restore(last, tmp_path / "b")
        assert await everything(last) == original

    with pytest.raises(BadRequestError, match="exists already"):
        await back_up(database, tmp_path / "a")
    with pytest.raises(BadRequestError, match="holds data"):
        await restore(database, tmp_path / "a")
    assert await everything(database) == original


async def test_a_cut_or_foreign_file_is_refused(sqlite_url, tmp_path):
    async with Database() as database:
        await back_up(database, path := tmp_path / "backup")
        for content in (path.read_bytes()[:10_000], b"", b"some notes" * 200):
            path.write_bytes(content)
            with pytest.raises(BadRequestError, match="not a whole backup"):
                await restore(database, path)
