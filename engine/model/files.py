"""Files that are kept only to make the next start quicker."""

import hashlib
import logging
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

log = logging.getLogger(__name__)


def fingerprint(content: bytes, files: Iterable[Path]) -> str:
    """Name what is made from this content and these files, without reading the files."""
    digest = hashlib.sha256(content)
    for path in files:
        digest.update(f"{path.resolve()} {path.stat().st_size} {path.stat().st_mtime}".encode())
    return digest.hexdigest()[:16]


def make_way(folder: Path, most: int) -> None:
    """Before a new folder is made, remove its oldest siblings: each upgrade leaves one unused."""
    if not folder.exists():
        by_age = sorted(folder.parent.glob("*/"), key=lambda old: old.stat().st_mtime, reverse=True)
        for old in by_age[most - 1 :]:
            shutil.rmtree(old, ignore_errors=True)


def keep_file(path: Path, write: Callable[[Path], object]) -> None:
    """Write whole or not at all. A full or read-only disk costs only the next start's speed."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent) as scratch:
            write(partial := Path(scratch, path.name))
            partial.replace(path)
    except Exception as error:  # safetensors reports the system's errors as its own.
        log.debug("Could not cache %s: %s", path, error)
