"""Finding the songs in a folder, a big text file or a table."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from rapback.engine.schemas.errors import BadRequestError

_PLAIN, _TABLES = (".txt", ".lrc"), (".csv", ".tsv")
_DOCUMENTS = re.compile(r"\.(?:jsonl?|xml|html?|rtf|pdf|docx?|xlsx?|od[st]|zip|[gx]z)", re.I)
"""Some of these are text, whose markup would be learnt as lyrics."""
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_BETWEEN_SONGS = re.compile(
    r"\n(?:[ \t]*\n){3,}|^[ \t]*[-=*_~]{3,}[ \t]*$|^(?=# |title:)", re.I | re.M
)
_LINE_BREAK = re.compile(r"\n| /{1,2} | \| |\\n|<br ?/?>[ \t]*\n?", re.I)
_LYRICS = ("lyrics", "lyric", "verse", "verses", "bars", "text", "line", "lines")
_TITLES = ("title", "song", "track", "songtitle", "songname", "trackname")
_YEARS = ("year", "releaseyear", "date", "releasedate", "released")
_HEADER_WITHIN = 20
"""Rows of titles and notes that may stand above a table's header."""


class Text(NamedTuple):
    """One song, as it was typed."""

    text: str
    year: int | None = None


def read_songs(path: Path, column: str | None = None) -> list[Text]:
    if not path.exists():
        raise BadRequestError(f"There is no file or folder at {path}.")
    if _DOCUMENTS.fullmatch(path.suffix) and not path.is_dir():
        raise BadRequestError(f"{path} isn't plain text or a table: save it as .txt or .csv.")
    songs: list[Text] = []
    for file in song_files(path, (*_PLAIN, *_TABLES)) if path.is_dir() else [path]:
        text, year = read_text(file), _YEAR.match(file.name)
        if text.strip() and (file.suffix.lower() in _TABLES or (column and file == path)):
            songs += _table(file, text, column)
        else:
            parts = _BETWEEN_SONGS.split(text) if file == path else [text]
            songs += (Text(part, _number(year)) for part in parts if file != path or part.strip())
    if not any(song.text.strip() for song in songs):
        raise BadRequestError(f"{path} holds no lyrics: it is empty.")
    return songs


def song_files(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """List files by name, so that dated songs come in order. Hidden ones are a system's litter."""
    depth = len(folder.parts)
    paths = [
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in suffixes and path.is_file()
        if not any(part.startswith(".") for part in path.parts[depth:])
    ]
    if not paths:
        raise BadRequestError(f"There are no songs in {folder}: put each in a .txt file there.")
    return sorted(paths, key=lambda path: (path.name, path))


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadRequestError(f"{path} isn't UTF-8 text: save it as UTF-8.") from error


def _number(year: re.Match[str] | None) -> int | None:
    return int(year[0]) if year else None


def _label(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.lower())


def _table(path: Path, text: str, column: str | None) -> Iterator[Text]:
    """A row is a song, or if most hold no line break, a line of the song that it names."""
    names = (_label(column),) if column else _LYRICS
    header, rows = _rows(path, text, names)
    title, year = (
        next((header.index(name) for name in wanted if name in header), None)
        for wanted in (_TITLES, _YEARS)
    )

    def cell(row: list[str], at: int | None) -> str:
        return row[at].strip() if at is not None and at < len(row) else ""

    def likeness(at: int) -> tuple[bool, int]:
        """A column headed "verse" or "line" may only number them."""
        return header[at] == names[0], sum(len(cell(row, at)) for row in rows)

    lyrics = max((at for at, label in enumerate(header) if label in names), key=likeness)
    if long := next((row for row in rows if any(map(str.strip, row[len(header) :]))), None):
        raise BadRequestError(
            f"{path}: the row that starts {long[0][:30]!r} has more cells than the header. "
            "Put quotes round lyrics that hold commas."
        )
    rows = [row for row in rows if cell(row, lyrics) and list(map(_label, row)) != header]
    whole = 2 * sum(bool(_LINE_BREAK.search(cell(row, lyrics))) for row in rows) >= len(rows)
    songs: dict[object, list[list[str]]] = {}
    song = ""
    for at, row in enumerate(rows):
        # A spreadsheet may name a song in its first row alone.
        song = _label(cell(row, year if title is None else title)) or song
        songs.setdefault(at if whole else song, []).append(row)
    for parts in songs.values():
        typed = "\n".join(_LINE_BREAK.sub("\n", cell(row, lyrics)) for row in parts)
        yield Text(typed, _number(_YEAR.search(cell(parts[0], year))))


def _rows(path: Path, text: str, names: Collection[str]) -> tuple[list[str], list[list[str]]]:
    """Find the separator and the row under which one of these names heads a column."""
    found = []
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        with suppress(csv.Error):  # A wrong separator can open a quote that never ends.
            for at, row in enumerate(islice(reader, _HEADER_WITHIN)):
                labels = list(map(_label, row))
                if any(label and label in names for label in labels):
                    width = max(place for place, label in enumerate(labels) if label)
                    found.append((width, -at, separator, labels, reader.line_num))
    if not found:
        name = next(iter(names))
        raise BadRequestError(
            f"{path} has no column headed '{name}': head it so, or name it with --column."
        )
    # A title such as "Lyrics" fills fewer cells than the header below it.
    *_, separator, header, above = max(found, key=lambda each: each[:2])
    table = io.StringIO("".join(text.split("\n", above)[above:]))
    reader = csv.reader(table, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        rows = list(reader)
    except csv.Error as error:
        raise BadRequestError(
            f"{path}, row {above + reader.line_num}: {error}. Check its quotes."
        ) from error
    if len(header) == 1:  # With one column, a comma can only be part of a line.
        rows = [[", ".join(row)] for row in rows]
    return header, rows
