"""`rapback analyze`."""

import base64
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from rapback.engine.schemas.analyses import Analysis

app = typer.Typer()


@app.command()
def analyze(
    source: Annotated[
        str, typer.Argument(help="A UTF-8 file, the verse itself, or - for standard input.")
    ] = "-",
    language: Annotated[str | None, typer.Option(help="en or hi; detected by default.")] = None,
    picture: Annotated[Path | None, typer.Option(help="Save a PNG here.", dir_okay=False)] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print what the API would.")] = False,
) -> None:
    """Give a verse's scheme, meter, stresses and rhymes."""
    from rapback.cli.connection import Connection
    from rapback.engine.schemas.analyses import ANALYSES, AnalysisRequest

    request = AnalysisRequest.model_validate(
        {"text": _read(source), "language": language, "picture": picture is not None}
    )
    analysis = Connection().ask(ANALYSES, request)
    if picture and analysis.picture:
        picture.write_bytes(base64.b64decode(analysis.picture))
    print(analysis.model_dump_json() if as_json else _describe(analysis))


def _read(source: str) -> str:
    from rapback.engine.schemas.analyses import MAX_TEXT
    from rapback.engine.schemas.errors import BadRequestError

    # A name without spaces must be a file, so that a mistyped one is not taken for a verse.
    if len(source.split()) > 1 and not os.path.isfile(source):  # noqa: PTH113
        return source
    try:
        if source == "-":
            return sys.stdin.read(MAX_TEXT + 1)
        with Path(source).open(encoding="utf-8") as file:
            return file.read(MAX_TEXT + 1)
    except UnicodeDecodeError:
        raise BadRequestError("That is not UTF-8 text: save it as UTF-8.") from None


def _describe(analysis: "Analysis") -> str:
    rows = [
        f"Scheme {analysis.scheme}, meter {analysis.meter}, density {analysis.rhyme_density:.2f}"
    ]
    stanza = None
    for line in analysis.lines:
        text = beats = ""
        for word, following in zip(line.words, [*line.words[1:], None], strict=True):
            piece = line.text[
                word.span[0] if text else 0 : following.span[0] if following else None
            ]
            width = max(len(piece), word.syllables + 1)
            text, beats = text + piece.ljust(width), beats + word.stress.ljust(width)
        rows += [""] * (line.stanza != stanza)
        rows += [f"{line.letter:<3}{text.rstrip()}", f"   {beats.rstrip()}  ({line.syllables})"]
        stanza = line.stanza
    rows += [""] * bool(analysis.families)
    for family in analysis.families:
        rhymes = (f"{rhyme.text} ({rhyme.grade}, {rhyme.depth})" for rhyme in family.rhymes)
        rows.append(f"{family.letter:<3}{', '.join(rhymes)}")
    return "\n".join(rows)
