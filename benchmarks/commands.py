"""Time each endpoint and command on a usual input, and on one ten times the size.

PYTHONPATH=tests python benchmarks/commands.py [--tiny] [WORD ...]

Times are this process's CPU time, which holds a warm engine too. WORDs choose among the cases.
"""

import argparse
import asyncio
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import commands_cases as cases
from kit.engines import tiny_variables
from kit.fixtures import open_club
from tiny import running_engine
from typer.main import get_command
from typer.testing import CliRunner

from rapback.cli.main import create_app
from rapback.engine.client import EngineClient
from rapback.engine.endpoints import routes
from rapback.engine.schemas.errors import RapbackError
from rapback.engine.settings import EngineSettings

TOO_STEEP = 20
"""Ten times the input may cost this many times as much."""
_NOISE = 0.05
# The first pass loads what is lazy. Each pass has new words, so that none finds the last's cached.
_SCALES = (1, 1, 10)


def post(path: str, fields: dict[str, Any]) -> float:
    endpoint = routes()[path].endpoint

    async def ask() -> float:
        async with EngineClient(os.environ["RAPBACK_ENGINE_URL"]) as client:
            began = time.process_time()
            await client.ask(endpoint, endpoint.request(**fields))
            return time.process_time() - began

    return asyncio.run(ask())


def command(name: str, call: cases.Call) -> float:
    app, began = create_app(), time.process_time()
    arguments = [*name.split(), *map(str, call.arguments)]
    result = CliRunner().invoke(app, arguments, call.typed, catch_exceptions=False)
    if result.exit_code:
        raise RapbackError(result.output)
    return time.process_time() - began


def slash(name: str, use: cases.Use) -> float:
    async def ask() -> float:
        async with open_club() as club:
            club.env.settle_timeout = 600
            await cases.fill(club.rapback.database, use.verses, club.guild.id, club.alice.id)
            began = time.process_time()
            await club.alice.slash(club.channel, name.removeprefix("/"), **use.options)
            return time.process_time() - began

    return asyncio.run(ask())


def measure(run: Callable[[str, Any], float], name: str, make: cases.Make) -> list[float]:
    seconds = []
    for scale in _SCALES:
        with TemporaryDirectory() as folder:
            os.environ["RAPBACK_DATA_DIR"] = folder
            os.environ["RAPBACK_VOICES_DIR"] = f"{folder}/voices"
            seconds.append(run(name, make(scale, Path(folder))))
    return seconds[1:]


def terminal_commands(group: Any, words: tuple[str, ...] = ()) -> Iterator[str]:
    for name, child in group.commands.items():
        if hasattr(child, "commands"):
            yield from terminal_commands(child, (*words, name))
        else:
            yield " ".join([*words, name])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--tiny", action="store_true", help="the tests' model, not the default")
    options = parser.parse_args()
    for name in ("RAPBACK_DATABASE_URL", "RAPBACK_ENGINE_TOKEN", "RAPBACK_GUEST_URL"):
        os.environ.pop(name, None)
    tables = ((post, cases.ENDPOINTS), (command, cases.TERMINAL), (slash, cases.DISCORD))
    failed = False
    with tiny_variables() if options.tiny else nullcontext({}) as variables:
        os.environ.update(variables)
        with running_engine(EngineSettings()) as url:
            os.environ["RAPBACK_ENGINE_URL"] = url
            print("| What | Usual input | ms | Ten times | Growth |\n|---|---|---|---|---|")
            for run, table in tables:
                for name, usual, make in table:
                    if options.words and not any(w in f"{name} {usual}" for w in options.words):
                        continue
                    try:
                        small, large = measure(run, name, make)
                    except RapbackError as error:
                        row, failed = f"failed: {error} | | ", True
                    else:
                        failed |= large > TOO_STEEP * max(small, _NOISE)
                        row = f"{1000 * small:,.0f} | {1000 * large:,.0f} | {large / small:.1f}x"
                    print(f"| `{name}` | {usual} | {row} |", flush=True)
    known = {*routes(), *terminal_commands(get_command(create_app()))}
    untimed = known - {name for _, table in tables for name, _, _ in table}
    print(f"\nWith no case here: {', '.join(sorted(untimed))}")
    sys.exit(failed)


if __name__ == "__main__":
    main()
