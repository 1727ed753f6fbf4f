"""The share that makes sense, drawn with its intervals."""

import io

from PIL import Image, ImageDraw, ImageFont

from rapback.db.evaluation.report import Report
from rapback.db.evaluation.splits import Share

_WIDTH, _ROW, _MARGIN = 900, 44, 28
_LEFT, _RIGHT = 270, 780
_MOST_ROWS = 6
_PAPER, _INK, _FAINT, _GRID, _BAR = "#1e1f22", "#f2f3f5", "#a6abb3", "#3a3c42", "#c9821a"


def chart(report: Report) -> bytes | None:
    """Give a PNG, or None where no group has the data for a bar."""
    if not (report.enough_data and report.makes_sense):
        return None
    rows: list[tuple[str, Share | None]] = [("All verses", report.makes_sense)]
    for grouping, groups in report.groups.items():
        bars = [(name, each.makes_sense) for name, each in groups.items() if each.enough_data]
        if bars:
            rows += [(f"By {grouping}", None), *bars[:_MOST_ROWS]]
    bottom = _MARGIN + _ROW * (len(rows) + 1)
    image = Image.new("RGB", (_WIDTH, bottom + _ROW + 10), _PAPER)
    draw = ImageDraw.Draw(image)
    font, small = ImageFont.load_default(26), ImageFont.load_default(21)
    draw.text((_MARGIN, _MARGIN - 6), "Makes sense, with 95% intervals", _INK, font)
    for share in (0, 0.25, 0.5, 0.75, 1):
        draw.line([(_x(share), _MARGIN + _ROW), (_x(share), bottom)], _GRID, 2)
        draw.text((_x(share), bottom + 10), f"{share:.0%}", _FAINT, small, "mt")
    for number, (name, figure) in enumerate(rows, 1):
        y = _MARGIN + _ROW * number + _ROW // 2
        if figure is None:
            draw.text((_MARGIN, y + 6), name, _FAINT, small, "lm")
            continue
        shown = " ".join(name.split())[:30]
        while font.getlength(shown) > _LEFT - _MARGIN - 10:
            shown = shown[:-2] + "…"
        draw.text((_MARGIN, y), shown, _INK, font, "lm")
        draw.rectangle([_LEFT, y - 14, _x(figure.share), y + 14], _BAR)
        draw.line([(_x(figure.low), y), (_x(figure.high), y)], _INK, 3)
        for end in (figure.low, figure.high):
            draw.line([(_x(end), y - 8), (_x(end), y + 8)], _INK, 3)
        draw.text((_WIDTH - _MARGIN, y), f"{figure.share:.0%}", _INK, font, "rm")
    png = io.BytesIO()
    image.save(png, "PNG", compress_level=1)
    return png.getvalue()


def _x(share: float) -> float:
    return _LEFT + share * (_RIGHT - _LEFT)
