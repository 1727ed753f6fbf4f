"""How verses and waiting look in a terminal."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from rapback.cli.connection import Connection
from rapback.cli.database import printable
from rapback.engine.schemas.base import Answered, Asked, Endpoint, Progress
from rapback.engine.schemas.verses import Verse

_COLOURS = ("magenta", "cyan", "yellow", "green", "red", "blue")


def show_verse(verse: Verse) -> None:
    """Print the lines, rhymes in colour. Notes go to standard error, so a pipe gets only verse."""
    console = Console(soft_wrap=True)
    for at, line in enumerate(verse.lines):
        if at and at % len(verse.scheme) == 0:
            console.print()
        colour = _COLOURS[(ord(line.letter) - ord("A")) % len(_COLOURS)]
        text = Text(line.text)
        text.stylize(f"bold {colour}", *line.rhyme_span)
        margin = Text(f"{line.letter}  " if console.is_terminal else "")
        margin.stylize(f"dim {colour}")
        console.print(margin + text)
    for note in verse.notes:
        Console(stderr=True, soft_wrap=True).print(Text(note, "dim"))


def show_table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print every cell whole and as plain text, however narrow the terminal."""
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console(width=1000).print(table)


def ask_with_progress(
    connection: Connection, endpoint: Endpoint[Asked, Answered], request: Asked
) -> Answered:
    status = Console(stderr=True).status("")

    def show(progress: Progress) -> None:
        if progress.position:
            status.update(f"Number {progress.position} in the queue")
        elif progress.total:
            status.update(f"Line {progress.done + 1} of {progress.total}")
        # Not before the first news: a model's download draws its own bars until then.
        status.start()

    try:
        return connection.ask(endpoint, request, show)
    finally:
        status.stop()
