"""Ways to make a voice. Each module has a `train` and a `load`, and is imported only for those."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rapback.engine.schemas.base import LanguageCode
from rapback.engine.schemas.errors import BadRequestError
from rapback.engine.schemas.verses import VoiceInfo
from rapback.engine.settings import EngineSettings
from rapback.engine.writing import english_header, hindi_header

if TYPE_CHECKING:
    import torch

    from rapback.engine.corpus.lyrics import Lyrics
    from rapback.engine.voices.folder import Manifest
    from rapback.engine.writing.voice import Voice

_REPORTS = 40


@dataclass(frozen=True)
class Options:
    passes: int | None = None
    chunks: int | None = None
    prime: "Lyrics | None" = None
    attention: bool = False
    vocabulary: int | None = None
    sgd: bool = False


@dataclass(frozen=True)
class Job:
    lyrics: "Lyrics"
    options: Options
    work: Path
    """For checkpoints, which outlast an interruption."""
    out: Path
    """For the voice's own files."""
    settings: EngineSettings
    device: "torch.device"
    report: Callable[[str], None]


class Trained(NamedTuple):
    model: str
    validation_loss: float | None = None


class Stored(NamedTuple):
    folder: Path
    info: VoiceInfo
    settings: EngineSettings


@dataclass(frozen=True)
class Recipe:
    name: str
    language: LanguageCode
    module: str
    description: str
    options: tuple[str, ...] = ()
    moods: tuple[str, ...] = ()
    styles: tuple[str, ...] = ()
    large: bool = False
    """Whether a loaded voice takes gigabytes."""

    def check(self, options: Options) -> None:
        for option in fields(options):
            if getattr(options, option.name) and option.name not in self.options:
                raise BadRequestError(f"The recipe {self.name} has no --{option.name}.")

    def train(self, job: Job) -> Trained:
        return importlib.import_module(f"{__name__}.{self.module}").train(job)

    def load(self, stored: Stored) -> "Voice":
        return importlib.import_module(f"{__name__}.{self.module}").load(stored)

    def info(self, name: str, manifest: "Manifest") -> VoiceInfo:
        return VoiceInfo(
            name=name,
            language=self.language,
            model=manifest.model,
            description=manifest.description,
            moods=list(self.moods),
            styles=list(self.styles),
        )


RECIPES = (
    Recipe(
        "tuned",
        "en",
        "tuned_english",
        "The English voice, tuned on other lyrics",
        ("passes",),
        english_header.MOODS,
        tuple(english_header.STYLES),
        large=True,
    ),
    Recipe(
        "tuned",
        "hi",
        "tuned_hindi",
        "The Hindi voice, tuned on other lyrics",
        ("passes",),
        hindi_header.MOODS,
    ),
    Recipe(
        "grover",
        "en",
        "grover",
        "GROVER's recurrent network",
        ("chunks", "prime", "attention", "vocabulary"),
    ),
    Recipe("bollyrics-trigram", "hi", "bollyrics_trigram", "Bollyrics' trigram model"),
    Recipe(
        "bollyrics-lstm", "hi", "bollyrics_lstm", "Bollyrics' LSTM", ("passes", "vocabulary", "sgd")
    ),
)


def languages_of(name: str) -> list[LanguageCode]:
    if languages := [recipe.language for recipe in RECIPES if recipe.name == name]:
        return languages
    names = ", ".join(dict.fromkeys(recipe.name for recipe in RECIPES))
    raise BadRequestError(f"This release has no recipe {name[:64]!r}, only {names}.")


def recipe_for(name: str, language: LanguageCode) -> Recipe:
    if language not in (languages := languages_of(name)):
        raise BadRequestError(
            f"The recipe {name} is for lyrics in {languages[0]}, and these are in {language}."
        )
    return next(each for each in RECIPES if (each.name, each.language) == (name, language))


def report_every(steps: int) -> int:
    """Each report also saves a checkpoint, so there are only so many."""
    return steps // _REPORTS + 1
