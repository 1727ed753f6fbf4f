"""The day's calls to the guest, counted on disk so that restarts and commands share one cap."""

from datetime import UTC, datetime
from pathlib import Path


def take_call(folder: Path, most: int) -> bool:
    """Count a call, unless the day has had its share. Days are in UTC."""
    today = folder / datetime.now(UTC).date().isoformat()
    if not today.exists():
        folder.mkdir(parents=True, exist_ok=True)
        for past in folder.glob("????-??-??"):
            if past.name < today.name:
                past.unlink(missing_ok=True)
    # A byte a call. Appending is atomic, so each process learns its own place without a lock.
    with today.open("ab", buffering=0) as tally:
        if tally.tell() >= most:
            return False
        tally.write(b".")
        return tally.tell() <= most
