"""Performing a verse: a voice that keeps time, over a synthesised beat."""

from importlib.util import find_spec

from rapback.engine.schemas.performances import MAX_LINES, MAX_TEXT
from rapback.engine.schemas.verses import Verse

RATE = 24_000
"""Samples a second in the mix: the lowest rate that Opus takes above the voices' own."""
_EXTRA = ("piper", "onnx", "onnxruntime", "scipy", "soundfile")


def is_installed() -> bool:
    """Say whether the `audio` extra is here."""
    return all(map(find_spec, _EXTRA))


def can_perform(verse: Verse) -> bool:
    fits = len(verse.lines) <= MAX_LINES and len(verse.text) <= MAX_TEXT
    return verse.language == "en" and fits and is_installed()
