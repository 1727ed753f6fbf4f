"""`rapback battle`."""

from typing import Annotated

import typer
from typer import Option

app = typer.Typer()


@app.command()
def battle(
    line: Annotated[
        list[str] | None,
        typer.Argument(help="A challenge to answer. Leave it out to play a whole match."),
    ] = None,
    rounds: Annotated[int, Option(help="How many rounds a match has, up to 5.")] = 3,
    about: Annotated[str | None, Option(help="A topic.")] = None,
    language: Annotated[str | None, Option(help="en or hi. By default, the challenger's.")] = None,
    voice: str | None = None,
    effort: Annotated[str, Option(help="fast, normal or best.")] = "normal",
    seed: Annotated[int | None, Option(help="The same seed gives the same verse.")] = None,
    as_json: Annotated[
        bool, Option("--json", help="Print what the API would, or a whole match.")
    ] = False,
) -> None:
    """Get an answer to one line, or battle the bot before the judge."""
    from rapback.cli.battle import play
    from rapback.cli.connection import Connection
    from rapback.cli.display import ask_with_progress, show_verse
    from rapback.engine.schemas.matches import Match
    from rapback.engine.schemas.verses import REPLIES, ReplyRequest

    writing = {"language": language, "voice": voice, "effort": effort, "seed": seed}
    request = ReplyRequest.model_validate({"text": " ".join(line or []), "topic": about, **writing})
    if not line:
        play(Match(rounds=rounds, topic=about), writing, as_json)
        return
    verse = ask_with_progress(Connection(), REPLIES, request)
    if as_json:
        print(verse.model_dump_json())
    else:
        show_verse(verse)
