"""Opening, migrating and talking to SQLite or PostgreSQL."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, Self

import asyncpg
from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, event, exc, text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.asyncio import AsyncSession, create_async_engine

from rapback.db.settings import DatabaseSettings
from rapback.engine.schemas.errors import SetupError, UnavailableError

_FAULTS = (OSError, exc.DBAPIError, exc.TimeoutError, asyncpg.PostgresError, asyncpg.InterfaceError)
_MISTAKES = (exc.IntegrityError, exc.ProgrammingError, exc.DataError)
_MIGRATION_LOCK, _TURN_LOCK = 0x726170, 0x726171


class DatabaseDownError(UnavailableError):
    def __init__(self) -> None:
        super().__init__("My database is out of reach. Try again in a minute.")


class Database:
    """Use it as `async with Database() as database`, which also brings the schema up to date."""

    def __init__(self, url: URL | None = None) -> None:
        self.url = url or DatabaseSettings().url()
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.engine = create_async_engine(
            self.url,
            # Parameters hold people's words, and errors get logged.
            hide_parameters=True,
            pool_pre_ping=not self.is_sqlite,
            connect_args={"timeout": 30 if self.is_sqlite else 5},
        )
        if self.is_sqlite:
            event.listen(self.engine.sync_engine, "connect", _set_up_sqlite)

    async def __aenter__(self) -> Self:
        await self.migrate()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self.engine.dispose()

    async def migrate(self) -> None:
        try:
            if self.is_sqlite:
                create_private(Path(str(self.url.database)))
            async with self.engine.begin() as connection:
                # Processes that start together take turns, and a killed one leaves no half schema.
                await connection.exec_driver_sql(
                    "BEGIN IMMEDIATE"
                    if self.is_sqlite
                    else f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"
                )
                await connection.run_sync(_upgrade)
        except CommandError as error:
            await self.close()
            raise SetupError(
                f"This database is from another version of rapback ({error}): upgrade rapback."
            ) from error
        except _FAULTS as error:
            await self.close()
            cause = getattr(error, "orig", error)
            raise SetupError(
                f"The database {self.url.database} can't be opened ({cause or 'no answer'}). "
                "Check RAPBACK_DATABASE_URL, and that its server is running."
            ) from error

    @asynccontextmanager
    async def session(self) -> AsyncIterator[AsyncSession]:
        """One transaction, committed on leaving. Raises `DatabaseDownError` in an outage."""
        try:
            async with AsyncSession(self.engine, expire_on_commit=False) as session:
                yield session
                await session.commit()
        except _MISTAKES:
            raise
        except _FAULTS as error:
            raise DatabaseDownError from error

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Wait for any other process that has a turn. Only PostgreSQL keeps them apart."""
        async with self.session() as session:
            if not self.is_sqlite:
                await session.execute(text(f"SELECT pg_advisory_xact_lock({_TURN_LOCK})"))
            yield

    async def scrub(self) -> None:
        """Drop the copies of erased rows that linger in SQLite's write-ahead log."""
        if self.is_sqlite:
            async with self.session() as session:
                await session.execute(text("PRAGMA wal_checkpoint(TRUNCATE)"))


def upsert(session: AsyncSession, table: Any) -> postgresql.Insert | sqlite.Insert:
    """Begin an INSERT that offers `on_conflict_do_nothing` and `on_conflict_do_update`."""
    if session.get_bind().dialect.name == "sqlite":
        return sqlite.insert(table)
    return postgresql.insert(table)


def create_private(path: Path) -> None:
    """Make a file that only its owner can read, unless it is there already."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)


def _set_up_sqlite(connection: Any, _: object) -> None:
    cursor = connection.cursor()
    for pragma in ("journal_mode=WAL", "foreign_keys=ON", "secure_delete=ON"):
        cursor.execute(f"PRAGMA {pragma}")
    cursor.close()


def _upgrade(connection: Connection) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "rapback.db:migrations")
    command.upgrade(config, "heads")
