"""`rapback perform`."""

import base64
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from rapback.cli.commands.analyze import _read
from rapback.cli.options import Language

app = typer.Typer()

_FORMATS = {".wav": "wav", ".ogg": "ogg", ".opus": "ogg"}


@app.command()
def perform(
    source: Annotated[
        str, typer.Argument(help="A UTF-8 file, the verse itself, or - for standard input.")
    ] = "-",
    *,
    out: Annotated[Path, Option(help="The .wav or .ogg file to write.", dir_okay=False)],
    style: Annotated[str | None, Option(help="boom-bap (the default), trap or lo-fi.")] = None,
    tempo: Annotated[int | None, Option(help="60 to 160. By default it suits the lines.")] = None,
    voice: Annotated[str | None, Option(help="ljspeech (the default) or john.")] = None,
    language: Language = None,
    seed: Annotated[int | None, Option(help="The same seed gives the same sound.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print what the API would.")] = False,
) -> None:
    """Rap a verse over a beat, into an audio file."""
    from rapback.cli.connection import Connection
    from rapback.cli.display import ask_with_progress
    from rapback.engine.schemas.errors import BadRequestError
    from rapback.engine.schemas.performances import PERFORMANCES, PerformanceRequest

    if not (kind := _FORMATS.get(out.suffix.lower())):
        raise BadRequestError("End --out in .wav or .ogg, which says what kind of file to write.")
    if not out.parent.is_dir():
        raise BadRequestError(f"There is no folder {out.parent} to write into.")
    given = {"style": style, "tempo": tempo, "voice": voice, "language": language, "seed": seed}
    request = PerformanceRequest.model_validate(
        {"text": _read(source), "format": kind} | {k: v for k, v in given.items() if v is not None}
    )
    made = ask_with_progress(Connection(), PERFORMANCES, request)
    out.write_bytes(base64.b64decode(made.audio))
    if as_json:
        print(made.model_dump_json())
        return
    print(f"{out}: {made.seconds:.1f} s of {made.style} at {made.tempo} BPM")
    for note in made.notes:
        print(note, file=sys.stderr)
