"""Drums, bass and keys, made of sines and noise."""

import numpy as np
from scipy.signal import butter, sosfilt

from rapback.engine.audio import RATE


def filtered(sound: np.ndarray, kind: str, *hertz: float) -> np.ndarray:
    return sosfilt(butter(2, np.squeeze(hertz), kind, fs=RATE, output="sos"), sound)


def kick(decay: float) -> np.ndarray:
    time = _time(5 * decay)
    pitch = 48 + 120 * np.exp(-time / 0.025)
    body = np.sin(2 * np.pi * np.cumsum(pitch) / RATE) * np.exp(-time / decay)
    return _shaped(np.tanh(1.8 * body))


def snare(decay: float, brightness: float, random: np.random.Generator) -> np.ndarray:
    time = _time(5 * decay)
    wires = filtered(random.standard_normal(len(time)), "bandpass", 1500, brightness)
    skin = np.sin(2 * np.pi * 185 * time) * np.exp(-time / 0.04)
    return _shaped(wires * np.exp(-time / decay) + skin)


def hat(decay: float, random: np.random.Generator) -> np.ndarray:
    time = _time(5 * decay)
    # Twice, to keep it above the voice's S and T.
    hiss = filtered(filtered(random.standard_normal(len(time)), "highpass", 8000), "highpass", 8000)
    return _shaped(hiss * np.exp(-time / decay))


def bass(note: int, seconds: float, drive: float) -> np.ndarray:
    """Drive adds the overtones by which a phone's speaker plays a low note."""
    time = _time(seconds)
    tone = np.sin(2 * np.pi * _hertz(note) * time) * np.exp(-time / seconds)
    return _shaped(np.tanh(drive * tone))


def keys(notes: list[int], seconds: float, overtone: float) -> np.ndarray:
    """Frequency modulation: an overtone of 1 is an electric piano, and of 3.5 a bell."""
    time = _time(seconds)
    phases = 2 * np.pi * np.outer([_hertz(note) for note in notes], time)
    tones = np.sin(phases + np.exp(-time / 0.25) * np.sin(overtone * phases))
    return _shaped(tones.sum(0) * np.exp(-2 * time / seconds))


def _hertz(note: int) -> float:
    return 440 * 2 ** ((note - 69) / 12)


def _time(seconds: float) -> np.ndarray:
    return np.arange(round(seconds * RATE)) / RATE


def _shaped(sound: np.ndarray) -> np.ndarray:
    """Bring a sound to a peak of 1, with ends that don't click."""
    at = np.arange(len(sound)) / RATE
    sound = sound * np.minimum(1, np.minimum(at / 0.001, at[::-1] / 0.02))
    return sound / abs(sound).max()
