"""The text that models are trained on and prompted with: a header, then a line a row.

    Topic: cold pizza
    funny rap AABB ten
     cold pizza for breakfast, I don't need a plate
    [ eight] it's been in the box since last night around eight

A line that closes a rhyme may be announced by its ending. The search then picks the rhyme first
and the model writes towards it, instead of meeting the rhyme by surprise in the last word.
A loose bar follows a `*`: it stands alone on the topic, and owes no rhyme to any line before it.
Every word follows a space, so that it has the same tokens wherever it stands.
"""

import re
from collections.abc import Container, Mapping, Sequence

NEWLINE, OPEN, CLOSE, COMMA, LOOSE = "\n", "[", "]", ",", "*"
LINE_TOKENS = 48
"""The most that the model reads of a user's line."""
BLOCK = 4
"""Lines are written in blocks of the size that models were trained on."""


def write_sheet(
    header: str,
    lines: Sequence[str],
    endings: Mapping[int, str] | None = None,
    loose: Container[int] = (),
) -> str:
    """Lay out a verse. `endings` holds the announced endings, by line from 0."""
    announced = {at: f"{OPEN} {ending}{CLOSE}" for at, ending in (endings or {}).items()}
    rows = (f"{announced.get(at, LOOSE * (at in loose))} {line}" for at, line in enumerate(lines))
    return "".join(row + NEWLINE for row in (header, *rows))


def continuing(line: str) -> str:
    """Take away the capital that a line has only because it starts there.

    >>> continuing("Cold pizza"), continuing("I'm cold"), continuing("TV time")
    ('cold pizza', "I'm cold", 'TV time')
    """
    return line if re.match(r"I\b|\w+[A-Z]", line) else line[:1].lower() + line[1:]
