"""Showing a list that may be too long for a message."""

import io
from collections.abc import Sequence

import discord

_IN_THE_FILE = "*The whole of it is in the file.*"


def listing(
    rows: Sequence[str], room: int, plain: str, filename: str, between: str = "\n"
) -> tuple[str, list[discord.File]]:
    """Join as many whole rows as there is room for. If some are left out, attach `plain`."""
    if len(whole := between.join(rows)) <= room:
        return whole, []
    shown, room = [], room - len(_IN_THE_FILE)
    for row in rows:
        if (room := room - len(row) - len(between)) < 0:
            break
        shown.append(row)
    file = discord.File(io.BytesIO(plain.encode()), filename)
    return between.join([*shown, _IN_THE_FILE]), [file]
