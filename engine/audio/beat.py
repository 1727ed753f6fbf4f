"""The beat: a two-bar drum pattern for each style, over a loop of four chords."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from rapback.engine.audio import RATE, instruments
from rapback.engine.audio.flow import INTRO, STEPS, Flow
from rapback.engine.schemas.performances import Style

RING = 1.5
"""Seconds for which the closing chord sounds."""

_FORCE = {"X": 1.0, "x": 0.6}
# Each chord is semitones above a minor key's root, its bass note first.
_LOOPS = (
    ((0, 3, 7, 10), (0, 3, 7, 10), (-4, 0, 3, 7), (-5, -2, 2, 5)),
    ((0, 3, 7, 14), (5, 8, 12, 15), (0, 3, 7, 10), (-5, -1, 2, 5)),
    ((0, 3, 7, 10), (-2, 2, 5, 12), (-4, 0, 3, 7), (-2, 2, 5, 10)),
)
_ROOTS = range(33, 39)
"""MIDI notes, from A1."""


@dataclass(frozen=True)
class Groove:
    """A pattern divides its bar evenly: X is a hit, x a soft one. Bars take turns."""

    kicks: tuple[str, ...]
    snares: tuple[str, ...]
    hats: tuple[str, ...]
    chords: tuple[str, ...]
    kick_decay: float
    snare_brightness: float
    hat_level: float
    bass_drive: float
    bells: bool = False
    """Whether the chords are picked a note at a time, high up."""


GROOVES: dict[Style, Groove] = {
    "boom-bap": Groove(
        kicks=("X......xX.X.....", "X.x.....X.X....x"),
        snares=(".X.X",),
        hats=("XxXxXxXx", "X.x.X.x.X.x.X.xx"),
        chords=("X..x....",),
        kick_decay=0.07,
        snare_brightness=8000,
        hat_level=0.2,
        bass_drive=1.5,
    ),
    "trap": Groove(
        kicks=("X.....X...X.....", "X..x..X.......x."),
        snares=(".X.X", "....X....x..X..."),
        hats=("XxxxXxxxXxxxXxxx", "X.x.x.x.X.x.xxxxX.x.x.x.X.xxxxxx"),
        chords=("XxxXxxXx",),
        kick_decay=0.12,
        snare_brightness=10_000,
        hat_level=0.22,
        bass_drive=3,
        bells=True,
    ),
    "lo-fi": Groove(
        kicks=("X....x..", "X..x.x.."),
        snares=(".x.x",),
        hats=("X.xX.xX.xX.x",),
        chords=("X",),
        kick_decay=0.05,
        snare_brightness=3500,
        hat_level=0.1,
        bass_drive=1,
    ),
}


def lay(track: np.ndarray, sound: np.ndarray, seconds: float) -> None:
    """Add a sound to a track, as far as the track goes."""
    part = track[max(0, round(seconds * RATE)) :][: len(sound)]
    part += sound[: len(part)]


def play_beat(style: Style, flow: Flow, samples: int, random: np.random.Generator) -> np.ndarray:
    """Play the intro, a bar for each of the verse's, and a closing chord. Chance picks the key."""
    groove, length = GROOVES[style], STEPS * flow.step
    root, loop = int(random.choice(_ROOTS)), _LOOPS[random.integers(len(_LOOPS))]
    kick = 0.9 * instruments.kick(groove.kick_decay)
    snare = 0.5 * instruments.snare(0.04, groove.snare_brightness, random)
    hat = groove.hat_level * instruments.hat(0.015, random)
    bass, track = cache(instruments.bass), np.zeros(samples)

    @cache
    def keys(chord: tuple[int, ...], seconds: float) -> np.ndarray:
        octave, overtone = (36, 3.5) if groove.bells else (24, 1)
        return instruments.keys([root + octave + note for note in chord], seconds, overtone)

    for bar in range(flow.bars):
        turn, start = bar - INTRO, bar * length
        chord = loop[turn % len(loop)]
        for at, (offset, force, held) in enumerate(_hits(groove.chords, turn, length)):
            notes = (chord[at % len(chord)],) if groove.bells else chord
            level = 0.12 if groove.bells else 0.3
            # The intro's chords carry it alone.
            level *= 1.6 if turn < 0 else 1
            lay(track, level * force * keys(notes, held), start + offset)
        for sound, patterns in ((hat, groove.hats), (snare, groove.snares)):
            for offset, force, _ in _hits(patterns, turn, length):
                lay(track, force * sound, start + offset)
        # The low end waits for the first line.
        for offset, force, held in _hits(groove.kicks, turn, length) if turn >= 0 else ():
            lay(track, force * kick, start + offset)
            lay(track, 0.25 * bass(root + chord[0], held, groove.bass_drive), start + offset)
    for sound in (kick, 0.25 * bass(root, RING, groove.bass_drive), 0.3 * keys(loop[0], RING)):
        lay(track, sound, flow.bars * length)
    return track


def _hits(patterns: tuple[str, ...], turn: int, length: float) -> list[tuple[float, float, float]]:
    """Give each hit's time in the bar, its force, and the seconds for which it is held."""
    pattern = patterns[turn % len(patterns)]
    places, unit = [at for at, mark in enumerate(pattern) if mark in _FORCE], length / len(pattern)
    return [
        (at * unit, _FORCE[pattern[at]], (following - at) * unit)
        for at, following in zip(places, [*places[1:], len(pattern)], strict=True)
    ]
