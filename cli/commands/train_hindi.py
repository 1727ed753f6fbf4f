"""`rapback train-hindi`."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def train_hindi(
    songs: Annotated[
        Path,
        typer.Argument(
            help="A folder of romanised songs, a .txt file each.", exists=True, file_okay=False
        ),
    ],
    out: Annotated[Path, typer.Option(help="The folder to write to.", file_okay=False)],
    passes: Annotated[int, typer.Option(help="Passes over the songs.", min=1, max=50)] = 3,
    spellings: Annotated[
        bool, typer.Option("--spellings", help="Only compile the table of familiar spellings.")
    ] = False,
) -> None:
    """Rebuild the Hindi model in checkpoints/hindi. A stopped run goes on from where it was."""
    if spellings:
        from rapback.engine.training.hindi_spellings import save_spellings

        print(f"Wrote {save_spellings(songs, out)}.")
        return
    from rapback.engine.training import hindi

    hindi.train_hindi(songs, out, passes, print)
    print(f"Wrote {out}.")
