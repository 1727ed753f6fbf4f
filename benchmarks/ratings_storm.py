"""Send a storm of reaction events through the real client, and check every row afterwards.

    PYTHONPATH=tests python benchmarks/ratings_storm.py

On each database it runs twice: undisturbed, for speed, and with the bot and the database killed.
"""

import argparse
import asyncio
import os
import random
import sqlite3
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import AsyncExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil
from kit.gateway import BOT, Gateway, until
from kit.postgres import Cluster
from kit.ratings import rows
from kit.scripted import ScriptedEngine

from rapback.db.database import Database
from rapback.db.tables.ratings import Reaction, Tally, Verdict
from rapback.db.tables.verses import StoredVerse

VERSES, WITH_BUTTONS, PEOPLE = 300, 50, 60
REPEATED, LATEST = 0.25, 2000
"""The share of events that come twice, and how many others may overtake one."""
LABELS = {"👍": "sense", "👍🏽": "sense", "🔥": "fire", "👎": "nonsense", "👎🏿": "nonsense"}
BUTTONS = {"sense": "👍", "fire": "🔥", "nonsense": "👎"}


class LockedFile:
    """SQLite has no server to kill. Its outage is a writer that holds the lock, then vanishes."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def crash(self) -> None:
        self._holder = sqlite3.connect(self._path, timeout=60, check_same_thread=False)
        self._holder.execute("BEGIN EXCLUSIVE")
        self._holder.execute("DELETE FROM verdicts")

    def start(self) -> None:
        self._holder.close()


class Storm:
    def __init__(self, gateway: Gateway, database: Database, events: int) -> None:
        self.gateway, self.database, self.events = gateway, database, events
        self.rng = random.Random(0)
        self.messages: list[dict[str, Any]] = []
        self.votes: dict[tuple[int, int], str] = {}

    async def post(self, count: int) -> None:
        for _ in range(count):
            self.gateway.permissions.add_reactions = len(self.messages) >= WITH_BUTTONS
            self.messages.append(await self.gateway.slash(1000 + len(self.messages), "rap"))

    async def vote(self, count: int) -> None:
        """Press rating buttons. Discord keeps no record of these, so only the journal can."""
        for _ in range(count):
            user = self.rng.randrange(1, PEOPLE)
            message = self.rng.choice(self.messages[:WITH_BUTTONS])
            label = self.rng.choice(list(BUTTONS))
            await self.gateway.click(user, message, f"rapback:rate:{label}")
            self.votes[int(message["id"]), user] = label

    def deliveries(self) -> Iterator[tuple[str, Any]]:
        """Let reactions happen in order, and give their events shuffled and repeated."""
        waiting: list[tuple[str, Any]] = []
        made = 0
        while waiting or made < self.events:
            if made < self.events:
                copies = min(1 + (self.rng.random() < REPEATED), self.events - made)
                waiting += [self._happening()] * copies
                made += copies
            while waiting and (len(waiting) > LATEST or made == self.events):
                yield waiting.pop(self.rng.randrange(len(waiting)))

    def _happening(self) -> tuple[str, Any]:
        rng = self.rng
        verse, emoji = int(rng.choice(self.messages)["id"]), rng.choice(list(LABELS))
        if rng.random() < 0.002:
            return self.gateway.clear(verse, rng.choice([emoji, None]))
        held = sorted(each for each in self.gateway.reactions[verse] if each[0] != BOT)
        if held and rng.random() < 0.3:
            return self.gateway.happen(verse, *rng.choice(held), added=False)
        return self.gateway.happen(verse, rng.randrange(1, PEOPLE), emoji, rng.random() < 0.1)

    async def wrong_rows(self) -> int:
        """Compare four tables with what Discord holds, by a rule written apart from the bot's."""
        marks = {
            (verse, user, emoji, "burst" if burst else "normal")
            for verse, held in self.gateway.reactions.items()
            for user, emoji, burst in held
            if user != BOT
        }
        verdicts: dict[tuple[int, int], str] = {}
        for label in BUTTONS:
            verdicts |= {(v, user): label for v, user, emoji, _ in marks if LABELS[emoji] == label}
        verdicts |= self.votes
        marks |= {(*key, BUTTONS[label], "button") for key, label in self.votes.items()}
        counts = Counter((verse, label) for (verse, _), label in verdicts.items())
        ids = [int(message["id"]) for message in self.messages]
        splits = {v: (counts[v, "fire"], counts[v, "sense"], counts[v, "nonsense"]) for v in ids}
        expected: dict[tuple[Any, ...], set[Any]] = {
            (Reaction.verse_id, Reaction.user_id, Reaction.emoji, Reaction.kind): marks,
            (Verdict.verse_id, Verdict.user_id, Verdict.label): {
                (*k, v) for k, v in verdicts.items()
            },
            (StoredVerse.id, StoredVerse.fire, StoredVerse.sense, StoredVerse.nonsense): {
                (verse, *split) for verse, split in splits.items()
            },
            (Tally.fire, Tally.sense, Tally.nonsense, Tally.verses): {
                (*split, n) for split, n in Counter(splits.values()).items() if any(split)
            },
        }
        self.rows = sum(map(len, expected.values()))
        return sum([len(set(await rows(self.database, *k)) ^ v) for k, v in expected.items()])


async def for_speed(storm: Storm) -> str:
    os.environ["RAPBACK_REREAD_SECONDS"] = "3600"
    async with storm.gateway.running_bot(stdout=asyncio.subprocess.DEVNULL) as bot:
        await storm.post(VERSES)
        last = int(storm.messages[0]["id"])
        events = [*storm.deliveries(), storm.gateway.happen(last, 999, "🔥")]

        async def last_is_stored() -> bool:
            async with storm.database.session() as session:
                return await session.get(Verdict, (last, 999)) is not None

        process = psutil.Process(bot.pid)
        began, used = time.perf_counter(), sum(process.cpu_times()[:2])
        for event in events:
            await storm.gateway.send(*event)
        await until(last_is_stored, 600, 0.1)
        took, used = time.perf_counter() - began, sum(process.cpu_times()[:2]) - used
    return f"{storm.events / took:,.0f} events a second ({storm.events / used:,.0f} a CPU second)"


async def with_kills(storm: Storm, server: Cluster | LockedFile) -> tuple[str, int]:
    os.environ["RAPBACK_REREAD_SECONDS"] = "2"
    async with AsyncExitStack() as bot:

        async def start_bot() -> None:
            await bot.enter_async_context(
                storm.gateway.running_bot(stdout=asyncio.subprocess.DEVNULL)
            )

        async def outage() -> None:
            await asyncio.to_thread(server.crash)
            await storm.vote(100)
            await storm.post(5)

        async def recovery() -> None:
            await asyncio.to_thread(server.start)

        await start_bot()
        await storm.post(VERSES - 10)
        # By percent of the storm. The first kill finds the journal full and the database down.
        plot = {15: outage, 25: bot.aclose, 30: recovery, 35: start_bot, 50: outage, 60: recovery}
        plot |= {75: bot.aclose, 80: start_bot, 90: storm.gateway.drop}
        for number, event in enumerate(storm.deliveries()):
            if step := plot.pop(100 * number // storm.events, None):
                await step()
            await storm.gateway.send(*event)
            if number % 200 == 0:
                await asyncio.sleep(0.05)
        deadline = time.monotonic() + 300
        while (wrong := await storm.wrong_rows()) and time.monotonic() < deadline:  # noqa: ASYNC110
            await asyncio.sleep(5)
    return f"{wrong} wrong of {storm.rows:,} rows after two outages and two kills", wrong


async def main(events: int) -> int:
    wrong = 0
    with ScriptedEngine() as engine, Cluster(durable=True) as cluster:
        for name, kills in [(n, k) for n in ("SQLite", "PostgreSQL") for k in (False, True)]:
            with TemporaryDirectory() as folder:
                file = Path(folder, "rapback.sqlite3")
                url = f"sqlite:///{file}" if name == "SQLite" else cluster.new_database()
                os.environ.pop("DISCORD_TOKEN", None)
                os.environ.update(
                    RAPBACK_DATABASE_URL=url, RAPBACK_DATA_DIR=folder, RAPBACK_ENGINE_URL=engine.url
                )
                async with Gateway() as gateway, Database() as database:
                    storm = Storm(gateway, database, events)
                    if kills:
                        server = LockedFile(file) if name == "SQLite" else cluster
                        result, faults = await with_kills(storm, server)
                        wrong += faults
                    else:
                        result = await for_speed(storm)
                print(f"{name}: {result}", flush=True)
    return 1 if wrong else 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=50_000)
    sys.exit(asyncio.run(main(parser.parse_args().events)))
