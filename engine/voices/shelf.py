"""Serving the trained voices: read afresh from their folder, and only a few in memory."""

import gc
import logging
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from rapback.engine.model.memory import release_free_pages
from rapback.engine.recipes import Recipe, Stored, recipe_for
from rapback.engine.schemas.errors import BadRequestError, ImpossibleError, RapbackError
from rapback.engine.schemas.verses import VoiceInfo
from rapback.engine.settings import EngineSettings
from rapback.engine.voices.folder import Manifest, is_voice, read_manifest, voice_names
from rapback.engine.writing.brief import Brief
from rapback.engine.writing.form import Form
from rapback.engine.writing.voice import Voice, Written

log = logging.getLogger(__name__)

_SMALL_VOICES = 4


@dataclass(frozen=True)
class Shelved(Voice):
    """Stands for a voice that may not be in memory."""

    info: VoiceInfo
    manifest: Manifest
    load: Callable[[], Voice]

    def write(self, form: Form, brief: Brief) -> Written:
        return self.load().write(form, brief)

    def fill(self, form: Form, brief: Brief, kept: Mapping[int, str]) -> Written:
        return self.load().fill(form, brief, kept)


class Shelf:
    def __init__(self, settings: EngineSettings) -> None:
        self._settings, self._root = settings, settings.voices_dir
        self._loaded: dict[bool, dict[str, tuple[Manifest, Voice]]] = {True: {}, False: {}}
        """The large voices and the small, each with the one that wrote last at the end."""
        self._loading = threading.Lock()
        self.faults: dict[str, str] = {}
        """Why `voices` last left a folder out, by name."""

    def find(self, name: str) -> Shelved | None:
        """Give a voice if there is a folder of that name, or say what is wrong with the folder."""
        if not is_voice(self._root, name):
            return None
        manifest = read_manifest(self._root / name)
        recipe = recipe_for(manifest.recipe, manifest.language)
        stored = Stored(self._root / name, recipe.info(name, manifest), self._settings)
        return Shelved(stored.info, manifest, partial(self._load, recipe, stored, manifest))

    def voices(self) -> list[Shelved]:
        found, faults = [], {}
        for name in voice_names(self._root):
            try:
                if not is_voice(self._root, name):
                    raise BadRequestError(
                        "Rename its folder: a name is up to 32 small letters, digits, hyphens and "
                        "underscores, and is not a built-in one."
                    )
                found.append(self.find(name))
            except BadRequestError as error:
                faults[name] = str(error)
                if self.faults.get(name) != faults[name]:
                    log.warning("Leaving out %s: %s", self._root / name, error)
        self.faults = faults
        return [voice for voice in found if voice]

    def _load(self, recipe: Recipe, stored: Stored, manifest: Manifest) -> Voice:
        with self._loading:  # On a GPU, verses are written side by side.
            return self._take_down(recipe, stored, manifest)

    def _take_down(self, recipe: Recipe, stored: Stored, manifest: Manifest) -> Voice:
        name, loaded = stored.info.name, self._loaded[recipe.large]
        if name in loaded and loaded[name][0] == manifest:
            loaded[name] = loaded.pop(name)
            return loaded[name][1]
        # Room is made first, so that two large models are never in memory for one place.
        room = self._settings.loaded_voices if recipe.large else _SMALL_VOICES
        if name in loaded or len(loaded) >= room:
            del loaded[name if name in loaded else next(iter(loaded))]
            gc.collect()
            release_free_pages()
        try:
            voice = recipe.load(stored)
        except RapbackError:
            raise
        except Exception as error:  # Each library has its own errors for a damaged file.
            log.exception("Could not load %s", stored.folder)
            raise ImpossibleError(f"The voice {name} won't load: train it again.") from error
        loaded[name] = manifest, voice
        return voice
