from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def train_english(
    verses: Annotated[Path, typer.Argument(help="A folder like the project's verses/.")],
    out: Annotated[Path, typer.Option(help="Where to write, such as checkpoints/english.")],
    small: Annotated[bool, typer.Option("--small", help="Tune the 360M model.")] = False,
    most: Annotated[int | None, typer.Option(min=1, help="Tune on only so many verses.")] = None,
) -> None:
    """Rebuild the default English voice: its lexicon and an adapter."""
    import random

    from rapback.engine.model.loading import choose_device
    from rapback.engine.model.source import Source
    from rapback.engine.settings import LARGE_MODEL, SMALL_MODEL, EngineSettings
    from rapback.engine.training.english import train_adapter, write_word_lists
    from rapback.engine.training.verses import read_verses
    from rapback.engine.writing.english import ADAPTERS

    examples = list(read_verses(verses))
    name, rank, rate = (SMALL_MODEL, 12, 7e-4) if small else (LARGE_MODEL, 8, 5e-4)
    source, device = Source(name), choose_device(EngineSettings().device)
    write_word_lists(examples, source, out)
    chosen = random.Random(0).sample(examples, len(examples))[:most]
    path = out / ADAPTERS[name].name / "adapter.safetensors"
    train_adapter(chosen, source, path, rank=rank, rate=rate, device=device)
