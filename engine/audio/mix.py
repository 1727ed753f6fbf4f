"""Set the voice above the beat, and make a file of them."""

import io

import numpy as np
import soundfile
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from rapback.engine.audio import RATE
from rapback.engine.audio.instruments import filtered
from rapback.engine.schemas.performances import Format

PEAK = 0.7
"""Leaves room for Opus, whose output overshoots its input."""
_VOICE = 0.114
"""The voice's level, as the root of its mean square."""
_BEAT = 0.7
"""The beat's level against the voice's."""
_DUCK = 0.5
"""How much of the beat above the bass makes way while the voice sounds."""
_BASS = 180
_ENCODINGS = {"wav": "PCM_16", "ogg": "OPUS"}


def polish(line: np.ndarray) -> np.ndarray:
    """Bring a spoken line forward: less rumble, more presence, and an even level."""
    line = filtered(line, "highpass", 80)
    line = line + 0.2 * filtered(line, "highpass", 2500)
    # A reader trails off towards the full stop, just where a rapper leans on the rhyme.
    loudness = np.sqrt(_smooth(line**2, 0.15) / np.mean(line**2) + 0.1)
    line = line / np.sqrt(loudness)
    at = np.arange(len(line)) / RATE
    return line * np.minimum(1, np.minimum(at, at[::-1]) / 0.005) * _VOICE / _level(line)


def mix(voice: np.ndarray, beat: np.ndarray) -> np.ndarray:
    beat = beat * _BEAT * _VOICE / _level(beat)
    sounding = _smooth(_held(abs(voice) > _VOICE / 4, 0.25), 0.08)
    low = filtered(filtered(beat, "lowpass", _BASS)[::-1], "lowpass", _BASS)[::-1]
    both = voice + low + (beat - low) * (1 - _DUCK * sounding)
    # A limiter that looks ahead: the hold outlasts the smoothing, so no peak gets through.
    return both / _smooth(_held(np.maximum(1, abs(both) / PEAK), 0.02), 0.01)


def encode(sound: np.ndarray, kind: Format) -> bytes:
    file = io.BytesIO()
    with soundfile.SoundFile(file, "w", RATE, 1, _ENCODINGS[kind], format=kind) as writer:
        writer.write(sound)
    return file.getvalue()


def _level(sound: np.ndarray) -> float:
    return float(np.sqrt(np.mean(sound**2)))


def _smooth(curve: np.ndarray, seconds: float) -> np.ndarray:
    return uniform_filter1d(curve.astype(float), round(seconds * RATE))


def _held(curve: np.ndarray, seconds: float) -> np.ndarray:
    return maximum_filter1d(curve, round(seconds * RATE))
