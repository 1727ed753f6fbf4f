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
    critic_only: Annotated[
        bool, typer.Option("--critic-only", help="Refit the critic to the adapter in OUT.")
    ] = False,
) -> None:
    """Rebuild the default English voice: its lexicon, an adapter and its critic."""
    from rapback.engine.model.loading import choose_device, load_model
    from rapback.engine.model.source import Source
    from rapback.engine.settings import LARGE_MODEL, SMALL_MODEL, EngineSettings
    from rapback.engine.training.critic import train_critic
    from rapback.engine.training.english import syllabus, train_adapter, write_word_lists
    from rapback.engine.training.verses import read_verses
    from rapback.engine.writing.english import ADAPTERS

    examples = list(read_verses(verses))
    name, rank, rate = (SMALL_MODEL, 12, 7e-4) if small else (LARGE_MODEL, 8, 5e-4)
    source, device = Source(name), choose_device(EngineSettings().device)
    adapter = out / ADAPTERS[name].name / "adapter.safetensors"
    if not critic_only:
        write_word_lists(examples, source, out)
        train_adapter(
            syllabus(examples, most), source, adapter, rank=rank, rate=rate, device=device
        )
    model, critic = load_model(source, adapter, device), adapter.with_name("critic.safetensors")
    train_critic(verses / "graded-lines.jsonl", model, source.tokenizer, critic, print)
