"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

LyricsPath = Annotated[
    Path, Argument(help="A folder of .txt files, one big text file, or a CSV table.")
]
Language = Annotated[
    Literal["en", "hi"] | None,
    Option(case_sensitive=False, help="By default, the one that the lyrics seem to be in."),
]
Column = Annotated[str | None, Option(help="The heading of a table's column of lyrics.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
