"""Find the lines of verse in a message or file, without the markup around them."""

import re
import unicodedata

_SECTION = (
    r"(?:(?:pre|post)[- ]?)?(?:verse|chorus|hook|bridge|intro|outro|refrain|interlude|stanza)"
)
_HEADER = re.compile(
    rf"\[[^\]]*\]:?|#{{1,6}} .*|title:.*|\(?{_SECTION} ?\d*(?: ?x ?\d)?(?::(?: \S+){{1,3}})?\)?:?",
    re.IGNORECASE,
)
_MARGIN = re.compile(r"^(?:>{1,3} ?|-# |[-*•] |\d{1,3}[.)] )+")
_LINK = re.compile(r"\[([^\[\]]{1,200})\]\([^()\s]{1,500}\)")
_UNSPOKEN = re.compile(
    r"<a?:\w{1,32}:\d+>|<[@#][!&]?\d+>|<t:\d+(?::\w)?>|<?https?://\S+|(?<!\w):[a-z][a-z0-9_]+:(?!\w)"
    r"|[(\[](?:x ?\d|\d ?x)[)\]]|\|\||~~|`|\\(?=\W)"
    # Emphasis, but not the stars inside a masked word.
    r"|(?<![\w*])[*_]++|(?<![*_])[*_]++(?!\w)"
)
_CONTROL = re.compile(
    "\x1b\\[[0-9;]*[A-Za-z]|[\x00-\x1f\x7f-\x9f\ufeff\u200b\u202a-\u202e\u2066-\u2069]"
)
# A slash command's option holds one line, so people mark the breaks.
_TYPED_BREAK = re.compile(r" /{1,2} | \| |\\n")


def read_stanzas(text: str) -> list[list[str]]:
    r"""Split a text into stanzas of bare lines.

    >>> read_stanzas("[Hook]\n> **cold** pizza\nwarm soda\n\n1. the end")
    [['cold pizza', 'warm soda'], ['the end']]
    """
    rows = unicodedata.normalize("NFC", text).strip().splitlines()
    if len(rows) == 1:
        rows = _TYPED_BREAK.split(rows[0])
    stanzas: list[list[str]] = [[]]
    for line in map(_bare, rows):
        if any(map(str.isalnum, line)):
            stanzas[-1].append(line)
        elif stanzas[-1]:
            stanzas.append([])
    stanzas = [stanza for stanza in stanzas if stanza]
    if stanzas and all(len(stanza) == 1 for stanza in stanzas):
        return [[line for (line,) in stanzas]]
    return stanzas


def strip_markup(row: str) -> str:
    """Take markdown, mentions, links and control characters out of one row."""
    row = _CONTROL.sub("", " ".join(row.split())).strip()
    if re.fullmatch(r"```\w*", row):
        return ""
    return " ".join(_UNSPOKEN.sub("", _LINK.sub(r"\1", _MARGIN.sub("", row))).split())


def _bare(row: str) -> str:
    line = strip_markup(row)
    return "" if _HEADER.fullmatch(line) else line
