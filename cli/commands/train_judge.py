"""`rapback train-judge`."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def train_judge(
    data: Annotated[
        Path, typer.Argument(help="A folder of verses, or of songs.", exists=True, file_okay=False)
    ],
    out: Annotated[Path, typer.Option(help="The folder to write to.", file_okay=False)],
    hindi: Annotated[bool, typer.Option("--hindi", help="Learn from Hindi songs.")] = False,
) -> None:
    """Rebuild one of the models in checkpoints/judge."""
    from rapback.engine.training import sense

    lines = sense.hindi_lines(data) if hindi else sense.english_lines(data)
    out.mkdir(parents=True, exist_ok=True)
    sense.train(lines, path := out / f"{'hi' if hindi else 'en'}.safetensors")
    print(f"Wrote {path}.")
