"""Showing words in Discord, as words."""

import io
import re

import discord

from rapback.engine.schemas.lines import Line
from rapback.engine.schemas.verses import Verse

COLOUR = discord.Colour(0xF2A93B)

_ROOM = 4000
# discord.py's own escaping lets channel links, timestamps and masked links through.
_MARKUP = re.compile(r"[\\*_~`|<\[]|:(?=//)|^[#>-]|(?<=^\d)\.(?= )", re.MULTILINE)


def escape(text: str) -> str:
    """Make text show as it was typed, with no formatting, links or mentions."""
    return discord.utils.escape_mentions(_MARKUP.sub(r"\\\g<0>", text))


def shorten(text: str, limit: int) -> str:
    """Give text escaped, on one line, and within a limit."""
    shown = escape(" ".join(text.split()))
    return shown if len(shown) <= limit else shown[: limit - 1].rstrip("\\") + "…"


def bar(line: Line) -> str:
    """Show a line with its letter in front and its rhyme in bold."""
    start, stop = line.rhyme_span
    before, rhyme, after = map(escape, (line.text[:start], line.text[start:stop], line.text[stop:]))
    return f"`{line.letter}` {before}{f'**{rhyme}**' if rhyme else ''}{after}"


def verse_embed(
    verse: Verse, title: str | None = None, *, blind: bool = False
) -> tuple[discord.Embed, list[discord.File]]:
    """Show a verse. One that is too long for Discord comes whole in a file as well."""
    rows: list[str] = []
    for number, line in enumerate(verse.lines):
        rows.append(("\n" if number and number % len(verse.scheme) == 0 else "") + bar(line))
    body, files = "\n".join(rows), []
    if len(body) > _ROOM:
        body = body[:_ROOM].rpartition("\n")[0] + "\n\n*The whole verse is in the file.*"
        files.append(discord.File(io.BytesIO(verse.text.encode()), "verse.txt"))
    embed = discord.Embed(title=title and shorten(title, 256), description=body, colour=COLOUR)
    if not blind:
        if verse.notes:
            embed.add_field(name="Note", value=shorten(" ".join(verse.notes), 1024))
        meter = f"{verse.meter} syllables" if _is_count(verse.meter) else verse.meter
        embed.set_footer(text=f"{verse.scheme} · {meter} · voice: {verse.voice}")
    return embed, files


def _is_count(meter: str) -> bool:
    return meter.isdigit() and len(meter) <= 2 and not meter.startswith("0")
