"""A short form that is the same for every spelling of a line."""

from collections.abc import Iterable
from functools import lru_cache

from rapback.engine.sound.hindi.outline import outline
from rapback.engine.sound.hindi.spelling import spellings

# Different words that writers often spell alike.
_CONFUSED = {"hain": "hai", "hey": "hai", "main": "mein", "yeah": "ye"}


@lru_cache(maxsize=1 << 16)
def _blur(word: str) -> str:
    word = spellings().familiar(word) or word
    shape = outline(_CONFUSED.get(word, word))
    return shape.replace("a", "").replace("h", "").rstrip("n") or shape


def fingerprint(words: Iterable[str]) -> str:
    """Blur a line. Spaces don't count: `tujh se` is `tujhse`."""
    return "".join(map(_blur, words))
