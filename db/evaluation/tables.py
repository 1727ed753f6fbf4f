"""Reading verdicts from a file: rapback's export, or anyone's table of verse, rater and label."""

import csv
import io
import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice

import ftfy

from rapback.db.evaluation.report import GROUPINGS, Ratings
from rapback.db.labels import EMOJI, label_of
from rapback.engine.schemas.errors import BadRequestError

MAX_LABELS = 100

_NEEDED = ("verse", "rater", "label")
_HEADER_WITHIN = 100
_YES = {"fire", "sense", "makes sense", "yes", "y", "true"}
_NO = {"nonsense", "no sense", "doesn't make sense", "does not make sense", "no", "n", "false"}
_MISSING = {"", "na", "n/a", "nan", "#n/a", "#ref!", "#value!", "#div/0!", "#name?"}
_NOT_TEXT = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"SQLite format")

Rows = Iterator[tuple[int, dict[str, str]]]
"""Line numbers, each with its cells by column."""


def read_ratings(data: bytes, sensible: Collection[str] = ()) -> Ratings:
    """Read CSV, TSV or JSON Lines. `sensible` names the labels that mean "makes sense"."""
    if data.startswith(_NOT_TEXT):
        raise BadRequestError("This is a workbook or a database, not text. Save it as CSV.")
    try:
        text = ftfy.guess_bytes(data)[0].lstrip("\ufeff")
    except UnicodeError:
        raise BadRequestError("This file's text is damaged. Save it again as CSV.") from None
    panels: dict[str, dict[str, str]] = defaultdict(dict)
    groups: dict[str, tuple[str, ...]] = {}
    unrated = 0
    for number, row in _json_rows(text) if text.lstrip().startswith("{") else _csv_rows(text):
        verse, rater, label = _tidy(row["verse"]), _tidy(row["rater"]), _label(row["label"])
        if label in _MISSING:
            unrated += 1
            continue
        for column, name in (("verse", verse), ("rater", rater)):
            if name in _MISSING - {"na", "nan"}:  # Those two can be names.
                raise BadRequestError(f"Line {number} has a label but no {column}. Fill it in.")
            if re.fullmatch(r"\d[.,]\d+e\+[1-9]\d", name):
                raise BadRequestError(
                    f"Line {number}: a spreadsheet has rounded the {column} to {name}. "
                    "Format that column as text, and enter it again."
                )
        if panels[verse].setdefault(rater, label) != label:
            raise BadRequestError(
                f"Line {number}: this rater gave this verse another label earlier. Keep one."
            )
        group = tuple(" ".join(row.get(name, "").split()) for name in GROUPINGS)
        earlier = groups.get(verse, group)
        if any(a and b and _tidy(a) != _tidy(b) for a, b in zip(earlier, group, strict=True)):
            raise BadRequestError(
                f"Line {number}: this verse had another voice, language or scheme earlier. "
                "Give each verse its own name."
            )
        groups[verse] = tuple(a or b for a, b in zip(earlier, group, strict=True))
    notes = [f"Rows left out for having no label: {unrated}."] if unrated else []
    return _tallied(panels, groups, {_label(each) for each in sensible}, notes)


def _tallied(
    panels: dict[str, dict[str, str]],
    groups: dict[str, tuple[str, ...]],
    sensible: set[str],
    notes: list[str],
) -> Ratings:
    found = {label for panel in panels.values() for label in panel.values()}
    if len(found) > MAX_LABELS:
        raise BadRequestError(
            f"The label column has {len(found)} different values; at most {MAX_LABELS} are allowed."
        )
    labels = [label for label in EMOJI if label in found] + sorted(found - set(EMOJI))
    if unknown := sensible - found:
        raise BadRequestError(f"No row has the label {min(unknown)!r}. The labels are {labels}.")
    known: set[str] | None = sensible
    if not sensible:
        known = {"1"} if found <= {"0", "1"} else _YES if found <= _YES | _NO else None
    if known is None:
        notes.append("For the share that makes sense, name the labels that mean it with --sense.")
    spellings: dict[str, str] = {}
    splits: Counter[tuple[tuple[str, ...], tuple[int, ...]]] = Counter()
    for verse, panel in panels.items():
        counts = Counter(panel.values())
        group = tuple(spellings.setdefault(_tidy(name), name) for name in groups[verse])
        splits[group, tuple(counts[label] for label in labels)] += 1
    rows = [(*group, verses, *counts) for (group, counts), verses in splits.items()]
    return Ratings(labels, known, rows, notes)


def _tidy(cell: str) -> str:
    """Make one thing of a cell however it was typed."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", ftfy.fixes.uncurl_quotes(cell))
    cell = re.sub("[\0\u200b\ufeff]", "", cell)
    return re.sub(r"^(-?\d+)[.,]00?$", r"\1", " ".join(cell.casefold().split()))


def _label(cell: str) -> str:
    tidy = _tidy(cell)
    return label_of(tidy) or tidy.removesuffix(".")


def _json_rows(text: str) -> Rows:
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if not line.strip():
            continue
        try:
            row = {_tidy(k): "" if v is None else str(v) for k, v in json.loads(line).items()}
        except (ValueError, AttributeError, RecursionError):
            raise BadRequestError(f"Line {number} is not a JSON object on one line.") from None
        if missing := [name for name in _NEEDED if name not in row]:
            raise BadRequestError(f"Line {number} has no {missing[0]}.")
        yield number, row


def _csv_rows(text: str) -> Rows:
    if not text.strip():
        return
    lines = list(io.StringIO(text, newline=None))
    start, delimiter, header = _header(lines)
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    label_at = header.index("label")
    try:
        for cells in reader:
            number = start + reader.line_num
            if not "".join(cells).strip():
                continue
            if "".join(cells[len(header) :]).strip():
                raise BadRequestError(
                    f"Line {number} has more cells than the header. "
                    f"Put quotes around any that holds {delimiter!r}."
                )
            cells += [""] * (len(header) - len(cells))
            # Files that were joined end to end repeat their header.
            if _tidy(cells[label_at]) != "label":
                yield number, dict(zip(header, cells, strict=False))
    except csv.Error as error:
        raise BadRequestError(
            f"Line {start + reader.line_num} can't be read ({error}). Check its quotes."
        ) from None


def _header(lines: list[str]) -> tuple[int, str, list[str]]:
    """Find the header below any titles. Give its line number, separator and names."""
    for number, line in enumerate(islice(lines, _HEADER_WITHIN), 1):
        for delimiter in ",;\t|":
            with suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
                names = [_tidy(cell) for cell in cells]
                if twice := [name for name in _NEEDED if names.count(name) > 1]:
                    raise BadRequestError(f"Two columns are called {twice[0]}. Rename one.")
                if set(names) >= set(_NEEDED):
                    return number, delimiter, names
    raise BadRequestError("No header was found with the columns verse, rater and label.")
