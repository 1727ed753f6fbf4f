"""Backups. One is a SQLite file whichever database it came from, and restores into either."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Integer, delete, func, insert, literal, select
from sqlalchemy.ext.asyncio import AsyncSession

from rapback.db import ledger
from rapback.db.database import Database
from rapback.db.settings import sqlite_url
from rapback.db.tables import tables
from rapback.db.tables.privacy import Installation
from rapback.engine.schemas.errors import BadRequestError


async def back_up(database: Database, path: Path) -> int:
    """Copy one moment of a database, which may be in use. Give the number of rows."""
    _check_free(path)
    with TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, "backup")
        async with Database(sqlite_url(draft)) as copy:
            rows = await _copy(database, copy)
        shutil.move(draft, path)
    return rows


async def restore(database: Database, path: Path) -> int:
    """Fill an empty database from a backup, wholly or not at all. Give the number of rows."""
    with TemporaryDirectory() as folder:
        # An older backup is migrated on the way, so work on a copy.
        draft = Path(shutil.copyfile(path, Path(folder, "backup")))
        if not _is_backup(draft):
            raise BadRequestError(f"{path} is not a whole backup made by `rapback backup`.")
        async with Database(sqlite_url(draft)) as copy:
            return await _copy(copy, database)


def _check_free(path: Path) -> None:
    if path.exists():
        raise BadRequestError(f"{path} exists already. Choose another name.")
    if not path.parent.is_dir():
        raise BadRequestError(f"There is no folder {path.parent}.")


def _is_backup(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(path)) as file:
            file.execute("SELECT * FROM installation")
            return file.execute("PRAGMA quick_check").fetchone() == ("ok",)
    except sqlite3.DatabaseError:
        return False


async def _copy(source: Database, target: Database) -> int:
    copied = 0
    async with source.session() as reading, target.session() as writing:
        await (await reading.connection()).exec_driver_sql(
            "BEGIN" if source.is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
        )
        await ledger.lock(writing)
        await writing.execute(delete(Installation))
        for table in tables():
            if await writing.scalar(select(literal(1)).select_from(table).limit(1)):
                raise BadRequestError(
                    "This database holds data already. Point RAPBACK_DATABASE_URL at an empty one."
                )
        connection = await writing.connection()
        for table in tables():
            result = await reading.stream(select(table.__table__))
            async for rows in result.mappings().partitions(5000):
                await connection.execute(insert(table), [dict(row) for row in rows])
                copied += len(rows)
        if not target.is_sqlite:
            await _advance_sequences(writing)
    return copied


async def _advance_sequences(session: AsyncSession) -> None:
    """PostgreSQL would otherwise number new rows from 1 again."""
    for table in tables():
        for key in table.__table__.primary_key:
            if isinstance(key.type, Integer):
                sequence = func.pg_get_serial_sequence(table.__tablename__, key.name)
                await session.execute(select(func.setval(sequence, func.max(key))))
