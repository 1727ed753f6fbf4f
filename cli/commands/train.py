"""`rapback train`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from rapback.cli.options import Column, Language, LyricsPath

app = typer.Typer()


@app.command()
def train(
    path: LyricsPath,
    name: Annotated[str, Option(help="What to call the voice, such as mc-toast.")],
    recipe: Annotated[
        str, Option(help="tuned, grover, bollyrics-trigram or bollyrics-lstm.")
    ] = "tuned",
    language: Language = None,
    column: Column = None,
    description: Annotated[str | None, Option(help="Shown beside its name in /rap.")] = None,
    replace: Annotated[bool, Option("--replace", help="Replace a voice of that name.")] = False,
    passes: Annotated[
        int | None, Option(min=1, max=1000, help="tuned, bollyrics-lstm: passes over the lyrics.")
    ] = None,
    prime: Annotated[Path | None, Option(help="grover: general English to learn first.")] = None,
    chunks: Annotated[
        int | None, Option(min=1, max=100_000, help="grover: steps on the lyrics (1,000).")
    ] = None,
    attention: Annotated[bool, Option("--attention", help="grover: input attention.")] = False,
    vocabulary: Annotated[
        int | None, Option(min=50, help="grover, bollyrics-lstm: the most words to know.")
    ] = None,
    sgd: Annotated[bool, Option("--sgd", help="bollyrics-lstm: the paper's optimiser.")] = False,
) -> None:
    """Turn lyrics into a voice. A stopped run goes on from where it was."""
    from rapback.engine.corpus.lyrics import read_lyrics, read_reference
    from rapback.engine.recipes import Options, languages_of
    from rapback.engine.schemas.errors import BadRequestError
    from rapback.engine.settings import EngineSettings
    from rapback.engine.voices.folder import MAX_DESCRIPTION, voice_name
    from rapback.engine.voices.training import check_place, train_voice

    settings, name = EngineSettings(), voice_name(name)
    languages_of(recipe := recipe.strip().lower())
    check_place(settings.voices_dir, name, replace)
    if len(description := " ".join((description or "").split())) > MAX_DESCRIPTION:
        raise BadRequestError(f"A description has at most {MAX_DESCRIPTION} characters.")
    general = read_reference(prime, "en") if prime else None
    verse = train_voice(
        read_lyrics(path, language, column),
        name,
        recipe,
        Options(passes, chunks, general, attention, vocabulary, sgd),
        settings,
        description=description,
        replace=replace,
        report=lambda news: typer.echo(news, err=True),
    )
    print("", *verse, "", sep="\n")
    print(f"Wrote {settings.voices_dir / name}. Try: rapback rap --voice {name}")
