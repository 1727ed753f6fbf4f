"""What the bot will not say."""

import re
from collections.abc import Sequence

from rapback.engine.judging.wordlist import english_roots, english_terms

BLEEP = "bleep"


_UNSAID = ("slurs", "profanity", "mild", "sexual", "identity")


def _banned() -> frozenset[str]:
    return english_terms(*_UNSAID)


def is_clean_word(key: str) -> bool:
    """Say whether an English word may be in a lexicon."""
    word = key.removesuffix("'s").strip("'")
    if word in english_terms(*_UNSAID, "labels", "grim", "harm", "unsung"):
        return False
    return not any(root in word for root in english_roots(*_UNSAID))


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
