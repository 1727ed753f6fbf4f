from typing import Annotated

import typer
from typer import Option

app = typer.Typer()


@app.command()
def rap(
    scheme: Annotated[
        list[str] | None,
        typer.Argument(help="ABAB (the default), aabba, couplet, limerick, sonnet..."),
    ] = None,
    about: Annotated[str | None, Option(help="The topic.")] = None,
    line: Annotated[str | None, Option(help="A first line to continue.")] = None,
    meter: Annotated[
        str, Option(help="flow, a syllable count, iambic-pentameter, 1010101010...")
    ] = "flow",
    language: Annotated[str | None, Option(help="en or hi.")] = None,
    stanzas: Annotated[int, Option(help="Up to 8.")] = 1,
    voice: str | None = None,
    mood: Annotated[str | None, Option(help="funny, hype, roast, sad...")] = None,
    style: Annotated[str | None, Option(help="plain, story or dense.")] = None,
    era: Annotated[str | None, Option(help="In Hindi: 1950s to 2010s.")] = None,
    effort: Annotated[str, Option(help="fast, normal or best.")] = "normal",
    seed: Annotated[int | None, Option(help="The same seed gives the same verse.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print what the API would.")] = False,
) -> None:
    """Write a verse."""
    from rapback.cli.connection import Connection
    from rapback.cli.display import ask_with_progress, show_verse
    from rapback.engine.schemas.verses import VERSES, VerseRequest

    request = VerseRequest.model_validate(
        {
            "scheme": " ".join(scheme or ["ABAB"]),
            "topic": about,
            "line": line,
            "meter": meter,
            "language": language,
            "stanzas": stanzas,
            "voice": voice,
            "mood": mood,
            "style": style,
            "era": era,
            "effort": effort,
            "seed": seed,
        }
    )
    verse = ask_with_progress(Connection(), VERSES, request)
    if as_json:
        print(verse.model_dump_json())
    else:
        show_verse(verse)
