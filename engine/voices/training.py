"""From lyrics to a voice in its place: train, try it, and only then publish it."""

import hashlib
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

from rapback.engine.corpus.lyrics import Lyrics
from rapback.engine.model.loading import choose_device
from rapback.engine.recipes import Job, Options, Recipe, Stored, recipe_for
from rapback.engine.schemas.errors import BadRequestError, ImpossibleError
from rapback.engine.settings import EngineSettings
from rapback.engine.sound.languages import get_language
from rapback.engine.voices.folder import (
    FORMAT,
    Manifest,
    is_voice,
    publish,
    voice_name,
    workshop,
    write_manifest,
)
from rapback.engine.writing.brief import Brief
from rapback.engine.writing.form import Form

FEWEST_LINES = 16


def check_place(root: Path, name: str, replace: bool) -> None:
    if is_voice(root, name):
        if not replace:
            raise BadRequestError(f"There is already a voice called {name}: add --replace.")
    elif (root / name).exists():
        raise BadRequestError(f"{root / name} is in the way, and is no voice: choose another name.")


def train_voice(
    lyrics: Lyrics,
    name: str,
    recipe_name: str,
    options: Options,
    settings: EngineSettings,
    *,
    description: str | None = None,
    replace: bool = False,
    report: Callable[[str], None] = print,
) -> list[str]:
    """Give the new voice's first verse. The same call again resumes a run that was stopped."""
    name, recipe = voice_name(name), recipe_for(recipe_name, lyrics.language)
    recipe.check(options)
    count, device = _count_lines(lyrics), choose_device(settings.device)
    with workshop(settings.voices_dir, name) as work:
        check_place(settings.voices_dir, name, replace)
        report(f"{count:,} different lines in {lyrics.language}. Training on {device}.")
        run = work / _digest(lyrics, recipe, options, settings)
        if run.exists():
            report("Going on from where the last run stopped.")
        elif work.exists():
            report("Starting afresh. The stopped run differs, and is kept until this one ends.")
        shutil.rmtree(out := run / "voice", ignore_errors=True)
        out.mkdir(parents=True)
        with _dropped_if_refused(run):
            trained = recipe.train(Job(lyrics, options, run, out, settings, device, report))
        manifest = Manifest(
            format=FORMAT,
            recipe=recipe.name,
            language=lyrics.language,
            description=description or recipe.description,
            trained=datetime.now(UTC),
            lines=count,
            files={path.name: path.stat().st_size for path in sorted(out.iterdir())},
            **trained._asdict(),
        )
        write_manifest(out, manifest)
        with _dropped_if_refused(run):
            verse = _try(recipe, Stored(out, recipe.info(name, manifest), settings))
        check_place(settings.voices_dir, name, replace)  # One may have been copied in since.
        publish(out, settings.voices_dir / name, work)
    return verse


@contextmanager
def _dropped_if_refused(run: Path) -> Iterator[None]:
    """A run that can't give a voice isn't worth resuming. Other runs of the name stay."""
    try:
        yield
    except BadRequestError:
        shutil.rmtree(run)
        with suppress(OSError):
            run.parent.rmdir()
        raise


def _count_lines(lyrics: Lyrics) -> int:
    if (count := len(lyrics.lines)) < FEWEST_LINES:
        raise BadRequestError(
            f"A voice needs at least {FEWEST_LINES} different lines in {lyrics.language}, "
            f"and these lyrics have {count}.{lyrics.removals}"
        )
    return count


def _digest(lyrics: Lyrics, recipe: Recipe, options: Options, settings: EngineSettings) -> str:
    """Name a run, so that only the very same one goes on from its checkpoints."""
    chosen = asdict(options) | {"prime": options.prime and options.prime.songs}
    texts = [[line.text for line in stanza] for stanza in lyrics.stanzas]
    run = (FORMAT, recipe.module, settings.model, chosen, texts)
    return hashlib.sha256(repr(run).encode()).hexdigest()[:16]


def _try(recipe: Recipe, stored: Stored) -> list[str]:
    form = Form(get_language(stored.info.language), "AABB")
    try:
        return recipe.load(stored).write(form, Brief(effort="fast")).lines
    except ImpossibleError as error:
        raise BadRequestError(
            "The voice found no new quatrain that rhymes and is fit to post, so it was not kept. "
            "Give it more lyrics."
        ) from error
