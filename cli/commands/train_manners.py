from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def train_manners(
    verses: Annotated[Path, typer.Argument(help="A folder like the project's verses/.")],
    out: Annotated[Path, typer.Option(help="Where to write, such as checkpoints/manners.")],
    passes: Annotated[int, typer.Option(min=1, help="How often to go through the examples.")] = 5,
) -> None:
    """Rebuild the model that hears cruelty in clean words."""
    from rapback.engine.judging.cruelty import TUNING
    from rapback.engine.training import manners

    for number, loss in enumerate(manners.train_manners(verses, out / TUNING.name, passes), 1):
        typer.echo(f"Pass {number}: loss {loss:.3f}")
