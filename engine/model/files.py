"""Files that are kept only to make the next start quicker."""

import logging
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

log = logging.getLogger(__name__)


def keep_file(path: Path, write: Callable[[Path], object]) -> None:
    """Write whole or not at all. A full or read-only disk costs only the next start's speed."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent) as scratch:
            write(partial := Path(scratch, path.name))
            partial.replace(path)
    except OSError as error:
        log.debug("Could not cache %s: %s", path, error)
