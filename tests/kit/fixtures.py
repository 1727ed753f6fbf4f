"""Fixtures for any test folder: put `from kit.fixtures import *` in its conftest.py."""

import os
from contextlib import asynccontextmanager

import pytest
import simcord
from sqlalchemy import select

from kit.postgres import Cluster, binaries
from kit.scripted import ScriptedEngine
from rapback.bot import create_bot
from rapback.db.database import Database

__all__ = [
    "club",
    "club_settings",
    "database",
    "database_url",
    "live_club",
    "postgres",
    "scripted",
    "simulator",
    "sqlite_url",
]

_clusters = []


@pytest.fixture(scope="session")
def postgres(request):
    """One cluster for the run, however many folders import this fixture."""
    if not _clusters:
        if binaries() is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed.")
        _clusters.append(Cluster().__enter__())
        request.config.add_cleanup(_clusters[0].__exit__)
    return _clusters[0]


@pytest.fixture
def sqlite_url(tmp_path, monkeypatch):
    """Points rapback's settings at a new SQLite database."""
    url = f"sqlite:///{tmp_path}/rapback.sqlite3"
    monkeypatch.setenv("RAPBACK_DATA_DIR", str(tmp_path))
    monkeypatch.setenv("RAPBACK_DATABASE_URL", url)
    return url


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, sqlite_url, monkeypatch):
    """Runs the test on each database. Name it before `club` to put the bot on each too."""
    if request.param == "sqlite":
        return sqlite_url
    url = request.getfixturevalue("postgres").new_database()
    monkeypatch.setenv("RAPBACK_DATABASE_URL", url)
    return url


@pytest.fixture
async def database(database_url):
    async with Database() as opened:
        yield opened


@pytest.fixture
def scripted():
    with ScriptedEngine() as engine:
        yield engine


class Club:
    """The real bot in a simulated server, with a channel and three members."""

    def __init__(self, env):
        self.env = env
        self.guild = env.create_guild()
        self.channel = self.guild.create_text_channel("cypher")
        self.alice, self.bob, self.carol = map(self.member, ("alice", "bob", "carol"))

    @property
    def rapback(self):
        return self.env.bot.get_cog("rapback")

    def member(self, name, **options):
        return self.guild.add_member(self.env.create_user(name), **options)

    async def rap(self, member=None, **options):
        """Give the bot's answer to /rap."""
        return (await (member or self.alice).slash(self.channel, "rap", **options)).response

    async def rows(self, table):
        await self.rapback.journal.flush()
        async with self.rapback.database.session() as session:
            return (await session.scalars(select(table))).all()

    async def restart(self, meanwhile=None):
        """Replace the bot. `meanwhile` is awaited while none is listening."""
        await self.env.bot.remove_cog("rapback")
        if meanwhile:
            await meanwhile()
        await self.env.restart_bot(create_bot())


@asynccontextmanager
async def open_club(bot=None):
    """For a test that sets up its own bot or settings."""
    async with simcord.run(bot or create_bot(), settle_timeout=15) as env:
        try:
            yield Club(env)
        finally:
            await env.bot.remove_cog("rapback")


@pytest.fixture
def club_settings(request, sqlite_url, monkeypatch):
    if "live_club" in request.fixturenames:
        monkeypatch.setenv("RAPBACK_ENGINE_URL", request.getfixturevalue("engine_url"))
    else:
        monkeypatch.setenv("RAPBACK_ENGINE_URL", request.getfixturevalue("scripted").url)
    monkeypatch.setenv("RAPBACK_COOLDOWN_SECONDS", "0")


@pytest.fixture
async def simulator(request, club_settings):
    """A fixture of its own, since that is where simcord's plugin looks for a clock."""
    env = simcord.Env(
        create_bot(), settle_timeout=60 if "live_club" in request.fixturenames else 15
    )
    await env.start()
    yield env
    await env.bot.remove_cog("rapback")
    await env.shutdown()
    env.raise_errors()


@pytest.fixture
async def club(simulator):
    """A `Club` on the scripted engine."""
    opened = Club(simulator)
    await simulator.settle()
    return opened


@pytest.fixture
def live_club(club):
    """A `Club` on the real engine."""
    return club
