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
    from rapback.engine.evaluation.samples import read_jsonl
    from rapback.engine.model.loading import choose_device
    from rapback.engine.model.source import Source
    from rapback.engine.settings import LARGE_MODEL, SMALL_MODEL, EngineSettings
    from rapback.engine.training import english
    from rapback.engine.training.bars import read_bars
    from rapback.engine.training.critic import Choice
    from rapback.engine.training.lora import Adapted
    from rapback.engine.training.verses import read_verses
    from rapback.engine.writing.english import ADAPTERS

    examples, bars = list(read_verses(verses)), list(read_bars(verses))
    choices = read_jsonl(verses / "graded-lines.jsonl", Choice)
    name, rank, rate = (SMALL_MODEL, 12, 7e-4) if small else (LARGE_MODEL, 8, 5e-4)
    settings = EngineSettings()
    source, device = Source(settings.model or name), choose_device(settings.device)
    folder = out / ADAPTERS[name].name
    adapter, ungraded = folder / "adapter.safetensors", folder / "ungraded.safetensors"
    if critic_only:
        model = Adapted.continuing(source, adapter, device)
        critic = english.fit_critic(model, choices, source)
    else:
        english.write_word_lists(examples + bars, source, out)
        # It is there only if the last run was stopped in its second half.
        if not ungraded.exists():
            batches = english.corpus_batches(english.syllabus(examples, most), bars[:most], source)
            new = english.new_adapter(source, rank, device)
            english.train_adapter(new, batches, ungraded, rate, print)
            del new
        model = Adapted.continuing(source, ungraded, device)
        checkpoint = folder / "unfinished-taste.safetensors"
        critic = english.train_taste(model, choices, bars, source, rate / 6, checkpoint, print)
        model.save(adapter)
        ungraded.unlink()
    english.save_critic(critic, model, choices, source, folder / "critic.safetensors", print)
