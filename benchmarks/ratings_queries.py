"""Time /stats and /top through the real client, with a million ratings in one server.

PYTHONPATH=tests python benchmarks/ratings_queries.py
"""

import argparse
import asyncio
import os
import random
import time
from itertools import count
from statistics import median
from tempfile import TemporaryDirectory

import psutil
from kit.gateway import CHANNEL, GUILD, Gateway
from kit.postgres import Cluster
from kit.ratings import apply, posted
from kit.scripted import ScriptedEngine

from rapback.db import ledger
from rapback.db.changes import Change, Mark, Reread
from rapback.db.database import Database
from rapback.engine.schemas.forms import letter

ROUNDS = 10


async def fill(database: Database, ratings: int) -> int:
    """Write through the ledger, with a long tail of schemes and of raters on a verse."""
    rng = random.Random(0)
    schemes = ["ABAB", "AABB", "AABBA", *(letter(rng.choices("abc", k=6)) for _ in range(200))]
    batch: list[Change] = []
    for verse_id in count(1):
        voice = rng.randrange(6)
        scheme = schemes[min(int(rng.paretovariate(0.8)), len(schemes)) - 1]
        verse = posted(verse_id, GUILD, voice=f"voice{voice}", scheme=scheme)
        verse.channel_id, verse.verse.language = CHANNEL, "hi" if voice > 3 else "en"
        raters = rng.sample(range(1, 5000), min(ratings, 1 + int(rng.expovariate(1 / 4))))
        bad = rng.betavariate(1, 1 + voice / 3)
        emoji = rng.choices("🔥👍👎", [(1 - bad) / 3, 2 * (1 - bad) / 3, bad], k=len(raters))
        marks = {Mark(user, each, "normal") for user, each in zip(raters, emoji, strict=True)}
        batch += [verse, Reread(verse_id=verse_id, guild_id=GUILD, marks=marks)]
        ratings -= len(raters)
        if len(batch) >= ledger.BATCH or not ratings:
            await apply(database, *batch)
            batch = []
        if not ratings:
            break
    return verse_id


async def measure(name: str, ratings: int) -> None:
    async with Database() as database:
        print(
            f"{name}: {ratings:,} ratings of {await fill(database, ratings):,} verses", flush=True
        )
    async with Gateway() as gateway, gateway.running_bot(stdout=asyncio.subprocess.DEVNULL) as bot:
        process = psutil.Process(bot.pid)
        # Let the start-up sweep finish.
        await asyncio.sleep(8)
        for command in ("stats", "top"):
            times, used = [], []
            for _ in range(1 + ROUNDS):
                began, before = time.perf_counter(), sum(process.cpu_times()[:2])
                message = await gateway.slash(1, command)
                times.append(1000 * (time.perf_counter() - began))
                used.append(1000 * (sum(process.cpu_times()[:2]) - before))
                if not message["embeds"][0].get("fields"):
                    raise SystemExit(f"/{command} came back empty.")
            print(
                f"  /{command}: median {median(times[1:]):.0f} ms, worst {max(times[1:]):.0f} ms, "
                f"first {times[0]:.0f} ms (CPU: median {median(used):.0f}, first {used[0]:.0f})"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ratings", type=int, default=1_000_000)
    ratings = parser.parse_args().ratings
    with ScriptedEngine() as engine, Cluster() as cluster, TemporaryDirectory() as folder:
        os.environ.pop("DISCORD_TOKEN", None)
        os.environ.update(
            RAPBACK_DATA_DIR=folder, RAPBACK_ENGINE_URL=engine.url, RAPBACK_RECONCILE_DAYS="0"
        )
        urls = {"SQLite": f"sqlite:///{folder}/ratings", "PostgreSQL": cluster.new_database()}
        for name, url in urls.items():
            os.environ["RAPBACK_DATABASE_URL"] = url
            asyncio.run(measure(name, ratings))


if __name__ == "__main__":
    main()
