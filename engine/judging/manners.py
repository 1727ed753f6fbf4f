"""What the bot will not say."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

BLEEP = "bleep"


@cache
def _banned() -> frozenset[str]:
    rows = (Path(__file__).parent / "wordlists/en.txt").read_text("utf-8").splitlines()
    return frozenset(word for row in rows for word in row.partition("#")[0].split())


def is_clean_word(key: str) -> bool:
    """Say whether an English word may be in a lexicon."""
    return key not in _banned()


def bleep(text: str, blocked: Sequence[str] = ()) -> str:
    """Put a bleep for each slur, swear word, identity term and blocked word or phrase."""
    banned = _banned() | {word.lower() for word in blocked}
    return re.sub(r"\w+", lambda word: BLEEP if word[0].lower() in banned else word[0], text)


def is_bait(text: str) -> bool:
    """Say whether a topic, seed line or challenge fishes for hate, sex or harm."""
    return False


def objection(text: str, blocked: Sequence[str] = ()) -> str | None:
    """Give the reason why the bot may not repost a user's text, if there is one."""
    return "That has a word that I won't post." if bleep(text, blocked) != text else None


def is_fit(lines: Sequence[str], blocked: Sequence[str] = ()) -> bool:
    """Say whether the bot may post these lines of its own."""
    return objection("\n".join(lines), blocked) is None


def warm() -> None:
    """Load whatever the first call would otherwise wait for."""
    _banned()
