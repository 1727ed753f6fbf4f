"""Performing a verse: a voice that keeps time, over a synthesised beat."""

from importlib.util import find_spec

from rapback.engine.schemas.performances import MAX_LINES
from rapback.engine.schemas.verses import Verse

RATE = 24_000
"""Samples a second in the mix: the lowest rate that Opus takes above the voices' own."""
_EXTRA = ("piper", "onnx", "onnxruntime", "scipy", "soundfile")


def is_installed() -> bool:
    """Say whether the `audio` extra is here."""
    return all(map(find_spec, _EXTRA))


def can_perform(verse: Verse) -> bool:
    return verse.language == "en" and len(verse.lines) <= MAX_LINES and is_installed()
