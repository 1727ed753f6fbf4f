import asyncio

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from rapback.db.base import Base
from rapback.db.database import Database
from rapback.db.settings import DatabaseSettings
from rapback.db.tables import tables
from rapback.engine.schemas.errors import SetupError


async def test_the_migrations_build_the_tables_as_declared(database):
    tables()
    async with database.engine.connect() as connection:
        differences = await connection.run_sync(
            lambda c: compare_metadata(MigrationContext.configure(c), Base.metadata)
        )
    assert differences == []


@pytest.mark.parametrize("table", tables(), ids=lambda table: table.__tablename__)
def test_every_table_answers_for_its_data(table):
    assert "holds" in vars(table), "Declare whose data this table holds: see docs/extending.md."
    columns = set(table.__table__.c.keys())
    assert {name for name in columns if name.endswith("user_id")} <= set(table.holds.users)
    assert {*table.holds.users, *table.holds.blank} <= columns
    assert table.holds.guild == ("guild_id" if "guild_id" in columns else None)
    if table.holds.users:
        own_way = "erase_guild" in vars(table)
        assert table.holds.guild or own_way or table.__table__.foreign_keys


async def test_processes_that_start_together_migrate_once(database_url):
    databases = [Database(), Database()]
    await asyncio.gather(*(each.migrate() for each in databases))
    for each in databases:
        async with each.engine.connect() as connection:
            assert len((await connection.exec_driver_sql("SELECT * FROM installation")).all()) == 1
        await each.close()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("postgres://a@127.0.0.1/b", "postgresql+asyncpg://a@127.0.0.1/b"),
        (
            "postgresql+psycopg2://a@127.0.0.1/b?sslmode=require",
            "postgresql+asyncpg://a@127.0.0.1/b?ssl=require",
        ),
        (" sqlite:///verses.db\n", "sqlite+aiosqlite:///verses.db"),
    ],
)
def test_an_address_is_read_however_it_is_spelled(typed, meant):
    assert str(DatabaseSettings(database_url=typed).url()) == meant


@pytest.mark.parametrize("typed", ["verses.db", "mysql://a:hunter2@127.0.0.1/b", "sqlite://"])
def test_a_wrong_address_is_explained_without_its_password(typed):
    with pytest.raises(SetupError, match="RAPBACK_DATABASE_URL") as raised:
        DatabaseSettings(database_url=typed).url()
    assert "hunter2" not in str(raised.value)


async def test_a_file_that_is_no_database_is_explained(tmp_path):
    (path := tmp_path / "notes.txt").write_text("Not a database. " * 100)
    with pytest.raises(SetupError, match="not a database"):
        await Database(DatabaseSettings(database_url=f"sqlite:///{path}").url()).migrate()
