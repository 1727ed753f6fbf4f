"""Finding what was said in a chat message."""

import re
import unicodedata

from rapback.engine.hearing.text import read_stanzas, strip_markup

_CHATTER = re.compile(r"(?<!\S)(?:www\.\S+|@[\w.]+|[:;][-']?[()DPp3/]+(?!\S)|<3)")
# Brackets would read as an announced ending.
_MARKS = str.maketrans({"’": "'", "‘": "'"} | dict.fromkeys('"“”[]\ufe0f'))
_LAUGHTER = re.compile(
    r"l+o+l+(?:ol)*z?|lmf?a+o+|rofl|a?(?:h+[ae]+){2,}h*|xd+|kek|jk|smh|tbh|ngl|fr(?:fr)?|imo|btw|istg"
)


def _is_picture(character: str) -> bool:
    return unicodedata.category(character) == "So"


def is_invisible(character: str) -> bool:
    """Controls, direction marks and the like, which could upset a terminal or a message."""
    return unicodedata.category(character) in ("Cc", "Cf", "Cs") and character != "\u200d"


def spoken(text: str) -> str:
    """Give a text on one line, without markup or emoji."""
    bare = strip_markup(text).translate(_MARKS)
    return " ".join(
        "".join(" " if _is_picture(c) else c for c in bare if not is_invisible(c)).split()
    )


def spoken_lines(message: str) -> list[str]:
    """Give a message's lines without markdown, mentions, links, emoji or a closing laugh.

    >>> spoken_lines("<@1> your bars are **trash** lol 😂")
    ['your bars are trash']
    """
    lines = []
    for row in (row for stanza in read_stanzas(message) for row in stanza):
        words = spoken(_CHATTER.sub(" ", row)).split()
        while words and _is_filler(words[-1]):
            words.pop()
        if words:
            lines.append(" ".join(words).rstrip(",;:"))
    # A lone laugh, or what looks like a heading, is still what was said.
    return lines or [line for line in [spoken(message)] if any(map(str.isalnum, line))]


def _is_filler(word: str) -> bool:
    letters = "".join(filter(str.isalnum, word)).lower()
    return not letters or (len(letters) < 30 and bool(_LAUGHTER.fullmatch(letters)))


def pictured(message: str) -> str | None:
    """Name a message's emoji, as a topic for when it has no words.

    >>> pictured("🍕🍕")
    'slice of pizza'
    """
    names = dict.fromkeys(unicodedata.name(c, "").lower() for c in message if _is_picture(c))
    return " and ".join(list(names)[:2]) or None
