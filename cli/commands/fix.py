"""`rapback fix`."""

from typing import Annotated

import typer
from typer import Option

from rapback.cli.commands.analyze import _read
from rapback.cli.options import Language

app = typer.Typer()


@app.command()
def fix(
    source: Annotated[
        str, typer.Argument(help="A UTF-8 file, the verse itself, or - for standard input.")
    ] = "-",
    scheme: Annotated[
        str | None, Option(help="ABAB, limerick... By default, the nearest to the verse.")
    ] = None,
    meter: Annotated[
        str, Option(help="flow, a syllable count, iambic-pentameter, 1010101010...")
    ] = "flow",
    redo: Annotated[int | None, Option(help="Write this line again, and no other.")] = None,
    about: Annotated[str | None, Option(help="The topic of any new lines.")] = None,
    language: Language = None,
    voice: Annotated[str | None, Option(help="Who writes any new lines.")] = None,
    effort: Annotated[str, Option(help="fast, normal or best.")] = "normal",
    seed: Annotated[int | None, Option(help="The same seed gives the same verse.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print what the API would.")] = False,
) -> None:
    """Mend a verse into a scheme or meter, changing as few lines as possible."""
    from rapback.cli.connection import Connection
    from rapback.cli.display import ask_with_progress, show_verse
    from rapback.engine.schemas.repairs import REPAIRS, RepairRequest

    request = RepairRequest.model_validate(
        {
            "text": _read(source),
            "scheme": scheme,
            "meter": meter,
            "redo": redo,
            "topic": about,
            "language": language,
            "voice": voice,
            "effort": effort,
            "seed": seed,
        }
    )
    verse = ask_with_progress(Connection(), REPAIRS, request)
    if as_json:
        print(verse.model_dump_json())
    else:
        show_verse(verse)
