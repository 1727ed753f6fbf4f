"""The inputs of commands.py. Each case is a name, its usual size, and a maker for any multiple."""

import asyncio
import json
import random
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from kit.ratings import apply, posted, reacted
from typer.testing import CliRunner
from wordfreq import top_n_list

from rapback.cli.main import create_app
from rapback.db import ledger
from rapback.db.database import Database
from rapback.db.settings import sqlite_url

Make = Callable[[int, Path], Any]
Case = tuple[str, str, Make]

_chance = random.Random(0)
_HINDI = "dil pyaar raat yaad tera mera sapna duniya aankh baat chaand safar hai mein se kya"
_RATER = 1


class Call(NamedTuple):
    arguments: list[Any]
    typed: str | None = None


class Use(NamedTuple):
    options: dict[str, Any]
    verses: int = 0
    """How many the server has had."""


@cache
def _vocabulary() -> list[str]:
    from rapback.engine.judging.manners import is_clean_word

    words = top_n_list("en", 3000)
    return [word for word in words if word.isalpha() and word.isascii() and is_clean_word(word)]


def words(count: int) -> list[str]:
    return _chance.sample(_vocabulary(), count)


def text(lines: int, between: str = "\n") -> str:
    return between.join(" ".join(words(6)) for _ in range(lines))


def hindi(lines: int) -> str:
    return "\n".join(" ".join(_chance.sample(_HINDI.split(), 6)) for _ in range(lines))


def plain(lines: int, between: str = "\n") -> str:
    """Lines that pass the screen, which would stop early at a fault."""
    start = _chance.randrange(1000)
    places = ["lake", "road", "shop", "hill", "gate"]
    return between.join(f"we saw {start + at} ducks by the {places[at % 5]}" for at in range(lines))


def form(lines: int) -> dict[str, Any]:
    """Couplets, in stanzas of up to 20 lines."""
    scheme = "".join(2 * letter for letter in "ABCDEFGHIJ")[:lines]
    return {"scheme": scheme, "stanzas": lines // len(scheme)}


def quick(**fields: Any) -> dict[str, Any]:
    return {"effort": "fast", "seed": 0, **fields}


def verse(**fields: Any) -> dict[str, Any]:
    return quick(**{"scheme": "AA", "topic": "pizza", **fields})


def server(times: int) -> dict[str, Any]:
    taught = {f"zx{word}": word for word in words(20 * times)}
    return {
        "blocked_words": _chance.sample(_vocabulary()[500:], 50 * times),
        "pronunciations": taught,
    }


def rounds(count: int, *sides: str) -> list[dict[str, str]]:
    return [{side: text(4) for side in sides} for _ in range(count)]


def file(folder: Path, content: str, name: str = "input.txt") -> Path:
    (folder / name).write_text(content, "utf-8")
    return folder / name


def songs(folder: Path, count: int, write: Callable[[int], str] = text) -> Path:
    return file(folder, "\n\n".join(write(4) for _ in range(count)))


async def fill(database: Database, verses: int, guild_id: int = 1, user_id: int = _RATER) -> None:
    """Give a server verses with five ratings each, of which one is by this user."""
    changes: list[Any] = []
    for verse_id in range(1, verses + 1):
        changes.append(posted(verse_id, guild_id, voice=f"voice{verse_id % 3}"))
        for rater in (user_id, *_chance.sample(range(2, verses), 4)):
            changes.append(reacted(verse_id, rater, _chance.choice("🔥👍👎"), guild_id=guild_id))
    for start in range(0, len(changes), ledger.BATCH):
        await apply(database, *changes[start : start + ledger.BATCH])


def rated(times: int, folder: Path, *arguments: Any, name: str = "rapback.sqlite3") -> Call:
    async def store() -> None:
        async with Database(sqlite_url(folder / name)) as database:
            await fill(database, 200 * times)

    asyncio.run(store())
    return Call([*arguments])


def samples(folder: Path, count: int) -> Path:
    rows = ({"system": f"s{at % 2}", "prompt": "pizza", "text": text(4)} for at in range(count))
    return file(folder, "\n".join(map(json.dumps, rows)), "samples.jsonl")


def sheet(folder: Path, count: int) -> Call:
    made = ["evaluate", "sheet", str(samples(folder, count)), "--out", str(folder / "sheet")]
    CliRunner().invoke(create_app(), made, catch_exceptions=False)
    labels = "\n".join(f"{at} {at % 2} {1 + at % 5}" for at in range(1, count + 1))
    return Call([folder / "sheet", file(folder, labels)])


_FAST = ["--effort", "fast", "--seed", 0]

ENDPOINTS: list[Case] = [
    ("/v1/verses", "4 lines", lambda n, _: verse(**form(4 * n))),
    ("/v1/verses", "4 lines of Hindi", lambda n, _: verse(language="hi", **form(4 * n))),
    ("/v1/verses", "a topic of 2 words", lambda n, _: verse(topic=" ".join(words(2 * n))[:200])),
    ("/v1/verses", "50 blocked and 20 taught words", lambda n, _: verse(**server(n))),
    ("/v1/replies", "8 lines", lambda n, _: quick(text=plain(8 * n))),
    (
        "/v1/replies",
        "2 earlier rounds",
        lambda n, _: quick(text=plain(1), rounds=rounds(2 * n, "text", "reply")),
    ),
    ("/v1/repairs", "2 lines", lambda n, _: quick(text=plain(2 * n), scheme=form(2 * n)["scheme"])),
    ("/v1/repairs", "3 lines, and no scheme", lambda n, _: quick(text=plain(3 * n))),
    ("/v1/analyses", "16 lines", lambda n, _: {"text": text(16 * n)}),
    ("/v1/analyses", "100 lines", lambda n, _: {"text": text(100 * n)}),
    ("/v1/analyses", "100 lines of Hindi", lambda n, _: {"text": hindi(100 * n)}),
    ("/v1/analyses", "one line of 120 words", lambda n, _: {"text": text(20 * n, " ")}),
    (
        "/v1/analyses",
        "16 lines, with a picture",
        lambda n, _: {"text": text(16 * n), "picture": True},
    ),
    ("/v1/judgements", "8 lines each", lambda n, _: {"first": text(8 * n), "second": text(8 * n)}),
    (
        "/v1/judgements",
        "2 earlier rounds",
        lambda n, _: {
            "first": text(4),
            "second": text(4),
            "rounds": rounds(2 * n, "first", "second"),
        },
    ),
    ("/v1/performances", "2 lines", lambda n, _: {"text": plain(2 * n), "seed": 0}),
    ("/v1/rhymes", "20 of each kind", lambda n, _: {"word": words(1)[0], "limit": 20 * n}),
    ("/v1/rhymes", "50 blocked and 20 taught words", lambda n, _: {"word": "day", **server(n)}),
    ("/v1/screenings", "12 lines", lambda n, _: {"text": plain(12 * n)}),
    (
        "/v1/screenings",
        "50 blocked and 20 taught words",
        lambda n, _: {"text": "hello there", **server(n)},
    ),
]

TERMINAL: list[Case] = [
    ("rap", "2 lines", lambda n, _: Call([form(2 * n)["scheme"], *_FAST])),
    ("battle", "a challenge of 8 lines", lambda n, _: Call([plain(8 * n), *_FAST])),
    ("chat", "1 message", lambda n, _: Call([], f"{plain(1)}\n" * n)),
    (
        "fix",
        "2 lines",
        lambda n, _: Call(["-", "--scheme", form(2 * n)["scheme"], *_FAST], plain(2 * n)),
    ),
    ("analyze", "16 lines", lambda n, _: Call([], text(16 * n))),
    ("perform", "2 lines", lambda n, at: Call([file(at, plain(2 * n)), "--out", at / "rap.wav"])),
    ("rhymes", "20 of each kind", lambda n, _: Call([*words(1), "--limit", 20 * n])),
    ("corpus", "1,000 lines", lambda n, at: Call([songs(at, 250 * n)])),
    (
        "train",
        "a trigram, on 1,000 lines",
        lambda n, at: Call(
            [songs(at, 250 * n, hindi), "--name", "mc", "--recipe", "bollyrics-trigram"]
        ),
    ),
    (
        "evaluate write",
        "1 topic",
        lambda n, at: Call(
            [file(at, "\n".join(words(n))), "--out", at / "out.jsonl", "--effort", "fast"]
        ),
    ),
    (
        "evaluate sheet",
        "100 verses",
        lambda n, at: Call([samples(at, 100 * n), "--out", at / "out"]),
    ),
    ("evaluate score", "100 verses", lambda n, at: sheet(at, 100 * n)),
    ("ratings export", "1,000 ratings", rated),
    ("ratings report", "1,000 ratings", rated),
    ("complaints", "1,000 ratings", rated),
    ("backup", "1,000 ratings", lambda n, at: rated(n, at, at / "copy")),
    ("restore", "1,000 ratings", lambda n, at: rated(n, at, at / "copy", name="copy")),
    ("forget", "200 of 1,000 ratings", lambda n, at: rated(n, at, "--user", _RATER, "--yes")),
]

DISCORD: list[Case] = [
    ("/rap", "2 lines", lambda n, _: Use({"scheme": form(2 * n)["scheme"]})),
    ("/analyze", "12 lines", lambda n, _: Use({"text": plain(12 * n, " / ")})),
    *(
        (name, "1,000 ratings", lambda n, _: Use({}, 200 * n))
        for name in ("/stats", "/top", "/mydata")
    ),
]
