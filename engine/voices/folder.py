"""A trained voice on disk: a folder, named as the voice is, of safetensors and JSON."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel, Field, ValidationError

from rapback.engine.schemas.base import LanguageCode
from rapback.engine.schemas.errors import BadRequestError, explain

FORMAT = 1
"""Raise it when a release can no longer write with the folders of the one before."""
MANIFEST, LINES, WORDS = "voice.json", "lines.safetensors", "words.json"
BUILT_IN = ("rapback", "hindi", "guest", "fix")
"""The bot files a user's own mended verse under the last."""
MAX_DESCRIPTION = 64
_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,31}")
_UNFINISHED = ".unfinished"


class Manifest(BaseModel):
    format: int
    recipe: str
    language: LanguageCode
    model: str
    description: str = Field(max_length=MAX_DESCRIPTION)
    trained: datetime
    lines: int
    """How many it had to learn from."""
    validation_loss: float | None
    files: dict[str, int]
    """Each file's size, which tells a folder that is only half copied."""


def voice_name(typed: str) -> str:
    if not _NAME.fullmatch(name := typed.strip().lower()):
        raise BadRequestError(
            "A voice's name is up to 32 letters, digits, hyphens and underscores, such as mc-toast."
        )
    if name in BUILT_IN:
        raise BadRequestError(f"{name} is a built-in name: choose another name.")
    return name


def is_voice(root: Path, name: str) -> bool:
    return bool(_NAME.fullmatch(name)) and name not in BUILT_IN and _has_manifest(root / name)


def _has_manifest(folder: Path) -> bool:
    try:
        return (folder / MANIFEST).is_file()
    except OSError:
        return False


def voice_names(root: Path) -> list[str]:
    """Name the folders that hold a voice, even those whose name no request can use."""
    return sorted(path.name for path in root.glob("[!.]*") if _has_manifest(path))


def unfinished_names(root: Path) -> list[str]:
    return sorted(path.name for path in root.glob(f"{_UNFINISHED}/*") if path.is_dir())


def read_manifest(folder: Path) -> Manifest:
    def unusable(cause: str) -> BadRequestError:
        return BadRequestError(f"The voice {folder.name} can't be used. {cause}")

    try:
        fields = json.loads((folder / MANIFEST).read_text("utf-8-sig"))
        # Before the other fields, since another format may have other ones.
        found = fields.get("format") if isinstance(fields, dict) else None
        if isinstance(found, int) and found != FORMAT:
            fix = "upgrade rapback" if found > FORMAT else "train it again"
            raise unusable(f"It is in format {found}, and this release reads {FORMAT}: {fix}.")
        manifest = Manifest.model_validate(fields)
        sizes = {path.name: path.stat().st_size for path in folder.iterdir()}
    except BadRequestError:
        raise
    except ValidationError as error:
        raise unusable(f"Its {MANIFEST} is wrong. {explain(error)}") from error
    except (OSError, ValueError, RecursionError) as error:
        raise unusable(f"Its {MANIFEST} can't be read: copy or train it again.") from error
    for name, size in manifest.files.items():
        if sizes.get(name) != size:
            raise unusable(f"Its {name[:64]!r} is missing or changed: copy or train it again.")
    return manifest


def write_manifest(folder: Path, manifest: Manifest) -> None:
    (path := folder / MANIFEST).write_text(manifest.model_dump_json(indent=2) + "\n", "utf-8")
    for name in manifest.files:
        # safetensors writes files that only their owner can read, and an engine may be another.
        shutil.copymode(path, folder / name)


@contextmanager
def workshop(root: Path, name: str) -> Iterator[Path]:
    """Hold a name, and give a hidden folder to work in, on the voices' own file system."""
    (work := root / _UNFINISHED / name).parent.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(work.with_name(f"{name}.lock")).acquire(blocking=False)
    except Timeout:
        raise BadRequestError(f"The voice {name} is being trained: wait, or stop that.") from None
    with held:
        yield work


def publish(made: Path | None, folder: Path, work: Path) -> None:
    """Put a whole folder, or none, in a voice's place, by renaming. Then clear the workshop."""
    work.mkdir(exist_ok=True)
    replaced = work / "replaced"
    try:
        if is_voice(folder.parent, folder.name):
            shutil.rmtree(replaced, ignore_errors=True)
            folder.rename(replaced)
        if made:
            made.rename(folder)
    except BaseException:
        if replaced.exists() and not folder.exists():
            replaced.rename(folder)
        raise
    shutil.rmtree(work)


def remove_unfinished(root: Path, typed: str) -> None:
    if (name := voice_name(typed)) not in unfinished_names(root):
        raise BadRequestError(f"There is no unfinished training of {name}.")
    with workshop(root, name) as work:
        shutil.rmtree(work)


def remove(root: Path, typed: str) -> None:
    """Remove a voice, and any unfinished training of that name."""
    name = voice_name(typed)
    if not is_voice(root, name) and name not in unfinished_names(root):
        raise BadRequestError(f"There is no voice called {name}: `rapback voices` lists them.")
    with workshop(root, name) as work:
        publish(None, root / name, work)
