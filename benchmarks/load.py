"""Put a real `rapback serve` under load, and exit with 1 if it breaks a promise.

PYTHONPATH=tests python benchmarks/load.py [--tiny] [--replicas 2] [burst] [overtake] [kill]
"""

import argparse
import asyncio
import random
import sys
import time
from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from statistics import median
from typing import NamedTuple

from kit.engines import Engine, tiny_variables

from rapback.engine.client import EngineClient
from rapback.engine.schemas.analyses import ANALYSES, AnalysisRequest
from rapback.engine.schemas.base import Endpoint, Progress, Request
from rapback.engine.schemas.errors import RapbackError
from rapback.engine.schemas.verses import VERSES, VerseRequest

TOPICS = (Path(__file__).parent / "prompts/topics.txt").read_text("utf-8").splitlines()
SCHEMES = {"ABAB": 10, "AABB": 5, "AA": 2, "limerick": 2, "sonnet": 1}
ANALYSIS = AnalysisRequest(text="I left my pizza on the train\nIt rode to town and back again")


class Outcome(NamedTuple):
    code: str
    seconds: float
    text: str = ""
    starts: int = 0


async def ask(
    client: EngineClient,
    request: Request,
    endpoint: Endpoint = VERSES,
    midway: asyncio.Event | None = None,
) -> Outcome:
    began, starts = time.perf_counter(), 0

    async def hear(progress: Progress) -> None:
        nonlocal starts
        starts += progress == Progress()
        if midway and progress.done:
            midway.set()

    try:
        code, text = "ok", getattr(await client.ask(endpoint, request, hear), "text", "")
    except RapbackError as error:
        code, text = error.code, ""
    return Outcome(code, time.perf_counter() - began, text, starts)


async def burst(engine: Engine, client: EngineClient) -> bool:
    """100 at once: half from one server, which comes first, and half from ten others."""
    chance = random.Random(0)
    requests = [
        VerseRequest(
            scheme=chance.choices([*SCHEMES], [*SCHEMES.values()])[0],
            topic=TOPICS[at % len(TOPICS)],
            tenant="greedy" if at < 50 else f"server {at % 10}",
            seed=at,
        )
        for at in range(100)
    ]
    outcomes = await asyncio.gather(*(ask(client, request) for request in requests))
    codes = Counter(outcome.code for outcome in outcomes)
    for code, count in codes.items():
        seconds = [outcome.seconds for outcome in outcomes if outcome.code == code]
        print(f"  {count} {code}: median {median(seconds):.2f} s, slowest {max(seconds):.2f} s")
    pairs = sorted(zip(outcomes, requests, strict=True), key=lambda pair: pair[0].seconds)
    served = [request.tenant for outcome, request in pairs if outcome.code == "ok"]
    print(f"  servers served: {len(set(served))} of 11")
    print(f"  the greedy one had {served[:15].count('greedy')} of the first 15 verses")
    counted = engine.metric("rapback_failures_total")
    print(f"  /metrics counts {counted:.0f} failures")
    is_fair = len(set(served)) == min(11, len(served)) > 0
    return set(codes) <= {"ok", "busy"} and counted >= codes["busy"] and is_fair


async def overtake(engine: Engine, client: EngineClient) -> bool:
    """A couplet and an analysis, alone and behind three sonnets."""
    couplet, midway = VerseRequest(scheme="AA", topic=TOPICS[0], seed=0), asyncio.Event()
    short = ((couplet, VERSES), (ANALYSIS, ANALYSES))
    for _ in range(2):  # The first pass loads what is lazy.
        alone = [await ask(client, *each) for each in short]
    sonnet = VerseRequest(scheme="sonnet", effort="best", seed=0)
    sonnets = [asyncio.create_task(ask(client, sonnet, midway=midway)) for _ in range(3)]
    await midway.wait()
    behind = await asyncio.gather(*(ask(client, *each) for each in short))
    # On a slow machine the last may hear "busy", since it would miss its deadline.
    ended = [task.result().code for task in sonnets if task.done()]
    passed = len(ended) < len(sonnets) and set(ended) <= {"busy"}
    print(f"  sonnets that ended first: {ended}")
    for task in sonnets:
        task.cancel()
    for name, free, held in zip(("couplet", "analysis"), alone, behind, strict=True):
        print(f"  {name}: {free.seconds:.2f} s alone, {held.seconds:.2f} s behind the sonnets")
    print(f"  the same couplet both times: {alone[0].text == behind[0].text}")
    return passed and alone[0].text == behind[0].text != ""


async def kill(engine: Engine, client: EngineClient) -> bool:
    """SIGKILL mid-verse, with six requests open: a replica, or else the engine, then restarted."""
    midway = asyncio.Event()
    requests = [VerseRequest(topic=topic, seed=0) for topic in TOPICS[:6]]
    asking = asyncio.gather(*(ask(client, request, midway=midway) for request in requests))
    await midway.wait()
    if replicas := engine.replicas():
        replicas[0].kill()
    else:
        engine.kill()
        began = time.perf_counter()
        await asyncio.to_thread(engine.start)
        print(f"  restarted in {time.perf_counter() - began:.0f} s, of the 60 that the bot waits")
    outcomes = await asking
    print(f"  outcomes {dict(Counter(outcome.code for outcome in outcomes))}")
    print(f"  the most times that one was begun: {max(outcome.starts for outcome in outcomes)}")
    return all(outcome.code == "ok" and outcome.starts <= 2 for outcome in outcomes)


TRIALS = {"overtake": overtake, "burst": burst, "kill": kill}


async def run(engine: Engine, names: list[str]) -> bool:
    kept = []
    async with EngineClient(engine.url, engine.token, patience=600) as client:
        for name in names:
            print(f"{name}: {TRIALS[name].__doc__}", flush=True)
            kept.append(await TRIALS[name](engine, client))
            print("  kept" if kept[-1] else "  BROKEN", flush=True)
    return all(kept)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", nargs="*", default=[*TRIALS], help=", ".join(TRIALS))
    parser.add_argument("--tiny", action="store_true", help="the tests' model, not the default")
    parser.add_argument("--replicas")
    parser.add_argument("--cpus", default="1", help="for each replica")
    options = parser.parse_args()
    if not set(options.trials) <= set(TRIALS):
        parser.error(f"choose from {', '.join(TRIALS)}")
    fleet = ["--replicas", options.replicas, "--cpus", options.cpus] if options.replicas else []
    with (
        tiny_variables() if options.tiny else nullcontext({}) as variables,
        Engine(*fleet, **variables) as engine,
    ):
        kept = asyncio.run(run(engine, options.trials))
    sys.exit(not kept)


if __name__ == "__main__":
    main()
