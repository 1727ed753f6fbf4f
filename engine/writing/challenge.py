"""Finding what was said in a chat message."""

import re
import unicodedata

_NOISE = re.compile(
    r"https?://\S+|www\.\S+"  # links
    r"|<(?:@[!&]?|#|t:|/)[^<>]{1,80}>|<a?:\w+:\d+>|(?<!\w)@[\w.]+"  # mentions, times, custom emoji
    r"|:[a-z_][\w+-]*:|(?<!\S)[:;][-']?[()DPp3/]+(?!\S)|(?<!\S)<3"  # shortcodes, faces
    r"|^\s*(?:>+|-#|#+|[-*]|\d{1,2}\.)\s|```\w*$",  # quotes, headings, lists, fences
    re.MULTILINE,
)
_MASKED_LINK = re.compile(r"\[([^\[\]]{1,200})\]\(<?https?://[^()\s]{1,500}\)")
_MARKS = str.maketrans({"’": "'", "‘": "'", "_": " "} | dict.fromkeys('*~|`"“”[]\\'))
_LAUGHTER = re.compile(
    r"l+o+l+(?:ol)*z?|lmf?a+o+|rofl|a?(?:h+[ae]+){2,}h*|xd+|kek|jk|smh|tbh|ngl|fr(?:fr)?|imo|btw|istg"
)


def _is_picture(character: str) -> bool:
    return unicodedata.category(character) == "So"


def is_invisible(character: str) -> bool:
    """Controls, direction marks and the like, which could upset a terminal or a message."""
    return unicodedata.category(character) in ("Cc", "Cf", "Cs") and character != "\u200d"


def spoken_lines(message: str) -> list[str]:
    """Give a message's lines without markdown, mentions, links, emoji or a closing laugh.

    >>> spoken_lines("<@1> your bars are **trash** lol 😂")
    ['your bars are trash']
    """
    text = _NOISE.sub(" ", _MASKED_LINK.sub(r"\1", message)).translate(_MARKS)
    lines = []
    for row in re.split(r"\n| / ", unicodedata.normalize("NFKC", text)):
        kept = (" " if _is_picture(c) or c.isspace() else c for c in row if c != "\ufe0f")
        words = "".join(c for c in kept if not is_invisible(c)).split()
        while words and _is_filler(words[-1]):
            words.pop()
        if words:
            lines.append(" ".join(words).rstrip(",;:"))
    return lines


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
