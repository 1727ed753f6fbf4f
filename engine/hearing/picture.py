"""Draw an analysis, narrow and large enough to read on a phone."""

import io
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import regex
from anyascii import anyascii
from PIL import Image, ImageDraw, ImageFont

from rapback.engine.hearing.meter import FREE
from rapback.engine.schemas.analyses import Analysis, HeardLine

MAX_ROWS = 40
_WIDTH, _MARGIN, _LEFT, _RIGHT = 960, 28, 108, 884
_ROW, _LINE_GAP, _STANZA_GAP, _HEAD = 92, 12, 36, 108
_TEXT, _SMALL, _TAG = 39, 30, 22
_PAPER, _INK, _FAINT, _PLAIN = "#1e1f24", "#f2f3f5", "#a0a4ad", "#3a3d45"
_COLOURS = (
    *("#ffd23f", "#5ec8ff", "#ff8fab", "#7be495", "#c9a7ff", "#ffa552"),
    *("#5eead4", "#e4f56b", "#f5b8f0", "#a9bcff", "#e0c3a0", "#ff8878"),
)


class _Piece(NamedTuple):
    """A word with the punctuation around it, and where it starts in its row."""

    x: float
    before: str
    word: str
    after: str
    stress: str
    family: str | None
    closes: bool
    """Whether a rhyme ends here."""


def draw(analysis: Analysis) -> bytes:
    """Give a PNG in which each rhyme family has a colour and a letter, and dots mark the beats."""
    colours = {f.letter: _COLOURS[at % len(_COLOURS)] for at, f in enumerate(analysis.families)}
    closes = {(rhyme.line, rhyme.span[1]) for f in analysis.families for rhyme in f.rhymes}
    image = Image.new(
        "RGB", (_WIDTH, _HEAD + (MAX_ROWS + 1) * (_ROW + _LINE_GAP + _STANZA_GAP)), _PAPER
    )
    pen = ImageDraw.Draw(image)
    scheme = analysis.scheme if len(analysis.scheme) <= 14 else f"{len(analysis.lines)} lines"
    meter = "free meter" if analysis.meter == FREE else analysis.meter.replace("-", " ")
    title = f"{scheme}   {meter}   {analysis.rhyme_density:.0%} rhymed"
    pen.text((_MARGIN, 52), title, _FAINT, _font(_SMALL), "lm")

    top, room, stanza = _HEAD, MAX_ROWS, 0
    for number, line in enumerate(analysis.lines):
        rows = list(_wrap(line, {end for at, end in closes if at == number}))
        top += _STANZA_GAP * (line.stanza != stanza)
        stanza = line.stanza
        if room:
            _draw_margins(pen, line, top, colours.get(line.letter))
        for row in rows[:room]:
            _draw_row(pen, row, top, colours)
            top += _ROW
        if len(rows) > room:
            note = f"The picture stops at line {number + bool(room)} of {len(analysis.lines)}."
            pen.text((_LEFT, top + 28), note, _FAINT, _font(_SMALL), "lm")
            top += _ROW
            break
        room -= len(rows)
        top += _LINE_GAP
    png = io.BytesIO()
    image.crop((0, 0, _WIDTH, top + 4)).save(png, "PNG")
    return png.getvalue()


def _wrap(line: HeardLine, closes: set[int]) -> Iterator[list[_Piece]]:
    font = _font(_TEXT)
    row: list[_Piece] = []
    x, before = float(_LEFT), _drawable(line.text[: line.words[0].span[0]]).lstrip()[-4:]
    starts = [word.span[0] for word in line.words[1:]] + [len(line.text)]
    for word, following in zip(line.words, starts, strict=True):
        after, space, opening = _drawable(line.text[word.span[1] : following]).rpartition(" ")
        if not space or word is line.words[-1]:
            after, opening = after + space + opening, ""
        text, after = _drawable(word.text), after.rstrip()[:4]
        while font.getlength(before + text + after) > _RIGHT - _LEFT:
            text = text[: min(len(text) - 3, 40)] + ".."
        width = font.getlength(before + text + after)
        if row and x + width > _RIGHT:
            yield row
            row, x = [], _LEFT
        ends = word.span[1] in closes
        row.append(_Piece(x, before, text, after, word.stress, word.family, ends))
        x += width + (15 if space else 4) + 10 * ends
        before = opening[-4:]
    yield row


def _draw_margins(pen: ImageDraw.ImageDraw, line: HeardLine, top: int, colour: str | None) -> None:
    pen.rounded_rectangle((_MARGIN, top, _MARGIN + 56, top + 54), 27, colour or _PLAIN)
    size = _SMALL if len(line.letter) < 3 else _TAG
    ink = _PAPER if colour else _INK
    pen.text((_MARGIN + 28, top + 27), line.letter, ink, _font(size), "mm", stroke_width=0.6)
    pen.text((_WIDTH - _MARGIN, top + 27), str(line.syllables), _FAINT, _font(_SMALL), "rm")


def _draw_row(
    pen: ImageDraw.ImageDraw, row: list[_Piece], top: int, colours: dict[str, str]
) -> None:
    font = _font(_TEXT)
    starts = [piece.x + font.getlength(piece.before) for piece in row]
    ends = [start + font.getlength(piece.word) for start, piece in zip(starts, row, strict=True)]
    for at, piece in enumerate(row):
        if piece.family:
            # One patch runs under all the words of a rhyme.
            right = ends[at] + 5 if piece.closes or at + 1 == len(row) else starts[at + 1] + 16
            pen.rounded_rectangle((starts[at] - 5, top, right, top + 54), 9, colours[piece.family])
    for piece, start, end in zip(row, starts, ends, strict=True):
        pen.text((piece.x - 5 * bool(piece.family), top + 41), piece.before, _INK, font, "ls")
        pen.text((start, top + 41), piece.word, _PAPER if piece.family else _INK, font, "ls")
        inside = piece.family and not piece.closes
        after = (end + 8 * piece.closes, top + 41)
        pen.text(after, piece.after, _PAPER if inside else _INK, font, "ls")
        for at, beat in enumerate(piece.stress):
            x = start + (end - start) * (at + 0.5) / len(piece.stress)
            pen.circle((x, top + 67), *((6, _INK) if beat == "1" else (3, _FAINT)))
        if piece.family and piece.closes:
            pen.circle((end + 6, top - 3), 14, _PAPER)
            colour = colours[piece.family]
            pen.text((end + 6, top - 3), piece.family, colour, _font(_TAG), "mm", stroke_width=0.5)


def _drawable(text: str) -> str:
    """Spell text in the Latin letters that the built-in font has, without emoji."""
    return anyascii(regex.sub(r"[\p{So}\p{Sk}\p{Cf}\ufe0f]", "", text))


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
