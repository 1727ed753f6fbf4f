"""`rapback evaluate` with no further command: one table of voices, texts and baselines."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from rapback.cli.options import AsJson, Column, Language

_COLUMNS = {
    "name": ("Writer", ""),
    "verses": ("Verses", ""),
    "perplexity": ("Perplexity", ",.1f"),
    "scheme_kept": ("Scheme", ".0%"),
    "meter_kept": ("Meter", ".0%"),
    "syllables": ("Syllables", ".1f"),
    "rhyme_density": ("Density", ".2f"),
    "novelty": ("Novelty", ".0%"),
    "variety": ("Variety", ".0%"),
    "repeats": ("Repeats", ".1%"),
    "seconds": ("Seconds", ".2f"),
}


def compare(
    context: typer.Context,
    voice: Annotated[list[str] | None, Option(help="A voice. Repeat it for more.")] = None,
    text: Annotated[list[Path] | None, Option(help="A file of verses. Likewise.")] = None,
    corpus: Annotated[Path | None, Option(help="Lyrics, for perplexity and novelty.")] = None,
    markovify: Annotated[
        bool, Option("--markovify", help="Add markovify, built on the corpus.")
    ] = False,
    unconstrained: Annotated[
        list[str] | None, Option(help="Add a grover voice's network, with no form.")
    ] = None,
    scheme: str = "AABB",
    meter: str = "flow",
    verses: Annotated[int, Option(min=1, max=1000, help="From each writer.")] = 10,
    topics: Annotated[Path | None, Option(help="A text file with a topic a row.")] = None,
    effort: str = "normal",
    seed: Annotated[int, Option(min=0)] = 0,
    order: Annotated[int, Option(min=1, max=6, help="The n of the n-gram model.")] = 3,
    language: Language = None,
    column: Column = None,
    as_json: AsJson = False,
) -> None:
    """Compare voices and texts in one table, or judge them blind."""
    if context.invoked_subcommand:
        if voice or text or corpus or markovify or unconstrained:
            context.fail(f"Put the options of `{context.invoked_subcommand}` after it.")
        return
    import json
    from dataclasses import asdict
    from functools import partial

    from rapback.cli.connection import Connection
    from rapback.cli.display import ask_with_progress, show_table
    from rapback.engine.corpus.lyrics import read_reference
    from rapback.engine.evaluation import comparison, entrants
    from rapback.engine.evaluation.samples import read_rows
    from rapback.engine.schemas.errors import BadRequestError
    from rapback.engine.schemas.forms import parse_meter
    from rapback.engine.schemas.verses import VERSES, VerseRequest

    if not (voice or text or markovify or unconstrained):
        raise BadRequestError("Name something to measure, with --voice or --text.")
    if markovify and not corpus:
        raise BadRequestError("--markovify needs a --corpus to be built on.")
    about: list[str | None] = [row for _, row in read_rows(topics)] if topics else [None]
    if not about:
        raise BadRequestError(f"{topics} holds no topics.")
    seeds, form = range(seed, seed + verses), {"scheme": scheme, "meter": meter, "effort": effort}
    requests = [
        VerseRequest.model_validate(form | {"seed": each, "topic": about[at % len(about)]})
        for at, each in enumerate(seeds)
    ]
    scheme, connection = requests[0].scheme, Connection()
    lyrics = read_reference(corpus, language, column) if corpus else None
    # The quick ones first, so that a slip in their options costs no wait.
    others = entrants.texts(text or [], len(scheme), language, None if corpus else column)
    for name in unconstrained or []:
        root = connection.settings.voices_dir
        others.append(entrants.unconstrained(root, name.lower(), len(scheme), seeds))
    if lyrics and markovify:
        others.append(entrants.markov(lyrics, len(scheme), seeds))
    ask = partial(ask_with_progress, connection, VERSES)
    voices = [entrants.voice(name.lower(), requests, ask) for name in voice or []]
    for entrant in voices:
        if failures := entrant.failures:
            typer.echo(
                f"{entrant.name} missed {len(failures)} of {verses}: {failures[0]}", err=True
            )
    found = comparison.compare([*voices, *others], scheme, parse_meter(meter), lyrics, order)
    rows = list(map(asdict, found))
    if as_json:
        print(json.dumps(rows))
        return
    columns = {key: look for key, look in _COLUMNS.items() if any(r[key] is not None for r in rows)}
    show_table(
        [title for title, _ in columns.values()],
        (
            [
                "" if row[key] is None else format(row[key], look)
                for key, (_, look) in columns.items()
            ]
            for row in rows
        ),
    )
