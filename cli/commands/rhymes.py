"""`rapback rhymes`."""

from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def rhymes(
    words: Annotated[list[str], typer.Argument(help="A word or a short phrase.")],
    language: Annotated[str | None, typer.Option(help="en or hi; detected by default.")] = None,
    limit: Annotated[int, typer.Option(help="The most words of each kind.")] = 20,
    as_json: Annotated[bool, typer.Option("--json", help="Print what the API would.")] = False,
) -> None:
    """List perfect, slant and multi-syllable rhymes, common words first."""
    from rapback.cli.connection import Connection
    from rapback.engine.schemas.rhymes import RHYMES, RhymesRequest

    asked = {"word": " ".join(words), "language": language, "limit": limit}
    found = Connection().ask(RHYMES, RhymesRequest.model_validate(asked))
    if as_json:
        print(found.model_dump_json())
        return
    kinds = {"Perfect": found.perfect, "Slant": found.slant, "Multi-syllable": found.multi}
    for kind, listed in kinds.items():
        print(f"{kind}: {', '.join(listed) or '(none)'}")
