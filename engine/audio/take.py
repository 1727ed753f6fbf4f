"""Record a verse: script, flow, voice and beat."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from rapback.engine.audio import RATE
from rapback.engine.audio.beat import RING, lay, play_beat
from rapback.engine.audio.diction import Script
from rapback.engine.audio.flow import STEPS, Flow, find_flow
from rapback.engine.audio.mix import mix, polish
from rapback.engine.audio.phrase import read_phrase
from rapback.engine.audio.speaker import Speaker
from rapback.engine.schemas.errors import BadRequestError
from rapback.engine.schemas.performances import MAX_SECONDS, Style


@dataclass(frozen=True)
class Take:
    flow: Flow
    voice: np.ndarray
    mix: np.ndarray


def record(
    scripts: Sequence[Script],
    speaker: Speaker,
    style: Style,
    tempo: int | None,
    seed: int,
    report: Callable[[int, int], None] = lambda done, total: None,
) -> Take:
    phrases = []
    for script in scripts:
        report(0, len(scripts))  # Lets a short request overtake, and an abandoned one stop.
        phrases.append(read_phrase(script, speaker))
    flow = find_flow([phrase.spans for phrase in phrases], tempo)
    last = flow.lines[-1]
    # An ad-lib may run on past the last bar.
    seconds = max(flow.bars * STEPS * flow.step + RING, last.steps[-1] * flow.step + last.spans[-1])
    if seconds > MAX_SECONDS:
        raise BadRequestError(
            f"That would last {seconds:.0f} seconds, and I perform for up to {MAX_SECONDS}. "
            "Send a part of it."
        )
    for_voice, for_beat = np.random.default_rng(seed).spawn(2)
    voice = np.zeros(round(seconds * RATE))
    for done, (phrase, line) in enumerate(zip(phrases, flow.lines, strict=True)):
        report(done, len(phrases))
        spoken = speaker.say(phrase.symbols, phrase.fitted(line.spans), for_voice)
        lay(voice, polish(spoken), line.steps[0] * flow.step - line.spans[0])
    return Take(flow, voice, mix(voice, play_beat(style, flow, len(voice), for_beat)))
