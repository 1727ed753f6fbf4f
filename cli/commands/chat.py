"""`rapback chat`."""

import typer

app = typer.Typer()


@app.command()
def chat() -> None:
    """Trade verses in the terminal, and rate them, with no Discord account."""
    from rapback.cli.chat import run

    run()
