"""`rapback train-ear`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


class Part(StrEnum):
    WORDS = "words"
    RHYME = "rhyme"
    SCHEME = "scheme"
    SCANSION = "scansion"


@app.command()
def train_ear(
    part: Part,
    out: Annotated[Path, typer.Option(help="The folder to write to.", file_okay=False)],
    data: Annotated[
        Path, typer.Option(help="The folder of labelled verse.", exists=True, file_okay=False)
    ] = Path(),
) -> None:
    """Rebuild one of the models in checkpoints/pronunciation."""
    from rapback.engine.hearing.scheme import MODEL as SCHEME_MODEL
    from rapback.engine.sound.english.guesser import MODEL as WORDS_MODEL
    from rapback.engine.sound.english.rhyme import WEIGHTS as RHYME_WEIGHTS
    from rapback.engine.sound.english.scansion import MODEL as SCANSION_MODEL
    from rapback.engine.training.ear import corpora, pronunciation, rhyme, scansion, scheme

    out.mkdir(parents=True, exist_ok=True)
    if part is Part.WORDS:
        pronunciation.train(corpora.dictionary_words().training, path := out / WORDS_MODEL.name)
    elif part is Part.SCANSION:
        lines, stanzas = corpora.scanned_lines(data).training, corpora.stanzas(data).training
        scansion.train(lines, stanzas, path := out / SCANSION_MODEL.name)
    else:
        train, shipped = (
            (rhyme.train, RHYME_WEIGHTS) if part is Part.RHYME else (scheme.train, SCHEME_MODEL)
        )
        pairs, stanzas = corpora.rap_pairs(data).training, corpora.stanzas(data).training
        train(pairs, stanzas, path := out / shipped.name)
    print(f"Wrote {path}.")
