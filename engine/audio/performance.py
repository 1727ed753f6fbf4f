"""From a request to a performance, with the checks on the way."""

import base64
import logging
import secrets
from collections.abc import Callable

from rapback.engine.audio import RATE
from rapback.engine.audio.diction import write_script
from rapback.engine.audio.mix import encode
from rapback.engine.audio.speaker import load_speaker
from rapback.engine.audio.take import record
from rapback.engine.hearing.bars import Bar, read_bars
from rapback.engine.hearing.text import read_stanzas
from rapback.engine.judging import manners
from rapback.engine.schemas.errors import BadRequestError, ImpossibleError, RapbackError
from rapback.engine.schemas.performances import (
    DEFAULT_PERFORMER,
    MAX_LINES,
    MAX_SYLLABLES,
    Performance,
    PerformanceRequest,
    PerformedLine,
)
from rapback.engine.settings import EngineSettings
from rapback.engine.sound.language import Language
from rapback.engine.sound.languages import detect_language, get_language

log = logging.getLogger(__name__)


def warm(settings: EngineSettings) -> None:
    """Load the default voice. Verses don't need it, so the engine starts even if it is missing."""
    try:
        load_speaker(settings.speech_model, DEFAULT_PERFORMER)
    except RapbackError as error:
        log.warning("Performances will fail for now: %s", error)


def perform(
    request: PerformanceRequest, settings: EngineSettings, report: Callable[[int, int], None]
) -> Performance:
    if (request.language or detect_language(request.text)) != "en":
        raise ImpossibleError(
            "I can't perform Hindi, since my voices speak only English. "
            "If this is English, set the language to English."
        )
    language = get_language("en").taught(request.pronunciations)
    bars = _bars(request.text, language)
    # The lines as they will be said: markup that split a word is gone from them.
    if reason := manners.objection("\n".join(bar.text for bar in bars), request.blocked_words):
        raise BadRequestError(reason)
    scripts = [write_script(bar, language) for bar in bars]
    seed = secrets.randbelow(2**31) if request.seed is None else request.seed
    speaker = load_speaker(settings.speech_model, request.voice)
    take = record(scripts, speaker, request.style, request.tempo, seed, report)
    lines = [
        PerformedLine(
            text=bar.text,
            bar=placed.bar,
            bars=placed.bars,
            stress=script.stress,
            hits=[round(step * take.flow.step, 3) for step in placed.steps],
        )
        for bar, script, placed in zip(bars, scripts, take.flow.lines, strict=True)
    ]
    long = sum(line.bars > 1 for line in lines)
    return Performance(
        audio=base64.b64encode(encode(take.mix, request.format)).decode(),
        format=request.format,
        seconds=round(len(take.mix) / RATE, 3),
        tempo=take.flow.tempo,
        style=request.style,
        voice=request.voice,
        seed=seed,
        lines=lines,
        notes=[f"Lines too long for one bar at this tempo: {long}."] if long else [],
    )


def _bars(text: str, language: Language) -> list[Bar]:
    lines = [line for stanza in read_stanzas(text) for line in stanza]
    if len(lines) > MAX_LINES:
        raise BadRequestError(f"I perform up to {MAX_LINES} lines; this text has {len(lines)}.")
    if not (bars := read_bars(lines, language)):
        raise BadRequestError("There are no words to perform: send a line of verse or more.")
    for number, bar in enumerate(bars, 1):
        if (count := sum(len(sound.stress) for sound in bar.sounds)) > MAX_SYLLABLES:
            raise BadRequestError(
                f"Line {number} has {count} syllables, and I have breath for {MAX_SYLLABLES}. "
                "Break it into lines."
            )
    return bars
