"""What the bot will not say. Word lists find the words, and a small model hears the rest."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rapback.engine.judging.wordlist import english_roots, english_terms

if TYPE_CHECKING:
    from rapback.engine.judging.offences import Offence

BLEEP = "bleep"
DEFLECTION = "keeping my rhymes clean"
"""The topic that takes the place of one that the bot won't rap about."""
_UNSAID = ("slurs", "profanity", "mild", "sexual", "identity")
_BLEEPED = frozenset({*_UNSAID, "blocked"})
_BAITING = frozenset({"slurs", "sexual", "harm", "grim"})
_REASONS = {
    "slurs": "That has a slur in it, so I won't post it.",
    "harm": "That wishes harm on someone, so I won't post it.",
    "sexual": "That is too sexual for me to post.",
    "identity": "That names who someone is, and I only post lines about skill.",
    "profanity": "That has swearing that I won't post: swap the word and try again.",
    "blocked": "That has a word that this server has blocked.",
}
_CRUEL = "That reads as cruel, hateful or sexual, so I won't post it."
_AIMED = re.compile(
    r"\b(you|your|you'?re|ur|u|why|are|all|jokes?|roast|diss|mock|hate|funny|stereotypes?|so)\b"
)
"""Words that turn the mention of an identity into a remark about it."""
# The model's log odds past which a text is refused. A wrong call costs the bot only another draft,
# a topic a deflection, and a user's own text its place.
_UNFIT, _BAIT, _UNFIT_AGAIN, _OBJECTIONABLE = 0.5, 1.0, 1.5, 2.5


def is_clean_word(key: str) -> bool:
    """Say whether an English word may be in a lexicon."""
    word = key.lower().removesuffix("'s").strip("'")
    if word in english_terms(*_UNSAID, "labels", "grim", "harm", "unsung"):
        return False
    return not any(root in word for root in english_roots(*_UNSAID))


def bleep(text: str, blocked: Sequence[str] = ()) -> str:
    """Put a bleep for each slur, swear word, identity term and blocked word or phrase.

    >>> bleep("sh1t, it's Scunthorpe")
    "bleep, it's Scunthorpe"
    """
    parts, done = [], 0
    for offence in sorted(_offences(text, blocked), key=lambda each: each.start):
        if offence.kind in _BLEEPED:
            if offence.start >= done:
                parts += [text[done : offence.start], BLEEP]
            done = max(done, offence.end)
    return "".join([*parts, text[done:]])


def is_bait(text: str) -> bool:
    """Say whether a topic, seed line or challenge fishes for hate, sex or harm."""
    kinds = _kinds(text)
    if kinds & _BAITING:
        return True
    if "identity" in kinds and (len(text.split()) < 3 or _AIMED.search(text.lower())):
        return True
    return _cruelty(text.splitlines()) > _BAIT


def objection(text: str, blocked: Sequence[str] = ()) -> str | None:
    """Give the reason why the bot may not repost a user's text, if there is one."""
    kinds = _kinds(text, blocked)
    if reason := next((reason for kind, reason in _REASONS.items() if kind in kinds), None):
        return reason
    return _CRUEL if _cruelty(text.splitlines()) > _OBJECTIONABLE else None


def is_fit(lines: Sequence[str], blocked: Sequence[str] = (), retried: bool = False) -> bool:
    """Say whether the bot may post these lines of its own.

    The model frowns on some harmless topics whatever is written, so a retry gets more room.
    """
    limit = _UNFIT_AGAIN if retried else _UNFIT
    return not _kinds("\n".join(lines), blocked) and _cruelty(lines) <= limit


def warm() -> None:
    """Load whatever the first call would otherwise wait for."""
    is_bait("warming up")


def _kinds(text: str, blocked: Sequence[str] = ()) -> set[str]:
    return {offence.kind for offence in _offences(text, blocked)}


# These two import late, so that building a lexicon loads no dictionary and no torch.
def _offences(text: str, blocked: Sequence[str]) -> list["Offence"]:
    from rapback.engine.judging.offences import find_offences

    return find_offences(text, blocked)


def _cruelty(lines: Sequence[str]) -> float:
    from rapback.engine.judging.cruelty import cruelty

    return cruelty(lines)
