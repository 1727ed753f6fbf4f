"""Turning a request into a voice, a form and a brief."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, replace

from rapback.engine.endpoints import Report
from rapback.engine.judging import manners
from rapback.engine.schemas.base import LanguageCode
from rapback.engine.schemas.errors import BadRequestError, ImpossibleError
from rapback.engine.schemas.forms import MAX_SYLLABLES, parse_meter
from rapback.engine.schemas.verses import MAX_LINE, ReplyRequest, VerseRequest, WritingRequest
from rapback.engine.sound.languages import detect_language, get_language
from rapback.engine.writing.brief import Brief
from rapback.engine.writing.challenge import is_invisible, pictured, spoken_lines
from rapback.engine.writing.form import Form
from rapback.engine.writing.goals import hear
from rapback.engine.writing.verifier import check_given, syllables
from rapback.engine.writing.voice import Voice

VoiceFor = Callable[[str | None, LanguageCode | None, LanguageCode], Voice]
"""Takes the voice and the language that were asked for, and the language to fall back on."""

_SEED_LENGTHS = (4, MAX_SYLLABLES)
_REPLY_LENGTHS = (8, 15)
_REMEMBERED_LINES = 80
_DEFLECTION = "keeping my rhymes clean"


@dataclass(frozen=True)
class Commission:
    voice: Voice
    form: Form
    brief: Brief
    notes: list[str]


def commission_verse(request: VerseRequest, voice_for: VoiceFor, report: Report) -> Commission:
    typed = {at - 1: line for at, line in request.keep.items()}
    if request.line and typed.setdefault(0, request.line) != request.line:
        raise BadRequestError("`line` and `keep` both give line 1: leave one out.")
    spoken = detect_language("\n".join(typed.values())) if typed else "en"
    voice = voice_for(request.voice, request.language, spoken)
    form = _form(request, voice, request.scheme)
    form = replace(form, meter=parse_meter(request.meter), stanzas=request.stanzas)
    if stray := [at + 1 for at in typed if not 0 <= at < form.size]:
        raise BadRequestError(f"`keep` names line {stray[0]}, but lines run from 1 to {form.size}.")
    if form.language.code == "hi" and form.meter.pattern.strip("x"):
        raise BadRequestError("Hindi has no stress meters: give flow or a syllable count.")
    notes: list[str] = []
    topic = _topic(request.topic, request, notes)
    given = {}
    for at, line in typed.items():
        if kept := _given_line(line, at, form, request, notes):
            given[at] = kept
        elif at == 0:
            topic = topic or pictured(line)
    form = replace(form, given=given)
    if given and not form.meter.pattern:
        form = replace(form, length=_length(form, given[min(given)], _SEED_LENGTHS))
    info = voice.info
    brief = replace(
        _brief(request, topic, report),
        mood=_offered("mood", request.mood, info.moods, info.name),
        style=_offered("style", request.style, info.styles, info.name),
        era=_offered("era", request.era, info.eras, info.name),
    )
    near, faults = check_given(form)
    if faults:
        raise ImpossibleError(f"The lines to keep break the scheme: {faults[0].message}.")
    return Commission(voice, replace(form, near=near), brief, notes)


def commission_reply(request: ReplyRequest, voice_for: VoiceFor, report: Report) -> Commission:
    lines = spoken_lines(request.text)
    voice = voice_for(request.voice, request.language, detect_language("\n".join(lines)))
    form = _form(request, voice, "AABB")
    lines = [line for line in lines if form.keys(line)]
    notes: list[str] = []
    said = [line for past in request.rounds for line in past.reply.splitlines()]
    brief = _brief(request, _topic(request.topic, request, notes), report)
    brief = replace(brief, said=tuple(line[:MAX_LINE] for line in said[-_REMEMBERED_LINES:]))
    if not lines:
        brief = replace(brief, topic=pictured(request.text) or "a rapper with nothing to say")
    elif manners.is_bait("\n".join(lines)):
        brief = replace(brief, topic=_DEFLECTION, mood=_hype(voice))
        notes.append("I roast bars, and nothing else.")
    else:
        last = _tail(lines[-1])
        form = replace(form, challenge=last, length=_length(form, last, _REPLY_LENGTHS))
        challenge = manners.bleep(_tail(", ".join(lines)), request.blocked_words)
        brief = replace(brief, challenge=challenge)
    return Commission(voice, form, brief, notes)


def _form(request: WritingRequest, voice: Voice, scheme: str) -> Form:
    return Form(get_language(voice.info.language).taught(request.pronunciations), scheme)


def _brief(request: WritingRequest, topic: str | None, report: Report) -> Brief:
    return Brief(
        topic,
        blocked_words=tuple(request.blocked_words),
        effort=request.effort,
        seed=secrets.randbits(31) if request.seed is None else request.seed,
        report=report,
    )


def _topic(typed: str | None, request: WritingRequest, notes: list[str]) -> str | None:
    if not typed:
        return None
    topic = " ".join(spoken_lines(typed)) or pictured(typed) or ""
    if manners.is_bait(topic):
        notes.append("I won't rap about that, so here is something else.")
        return _DEFLECTION
    bleeped = manners.bleep(topic, request.blocked_words)
    if bleeped == topic:
        return topic or None
    notes.append("I left a word out of your topic.")
    return " ".join(bleeped.replace(manners.BLEEP, " ").split()) or _DEFLECTION


def _given_line(
    typed: str, at: int, form: Form, request: WritingRequest, notes: list[str]
) -> str | None:
    """Give a user's line as it will stand in the verse, or nothing if it can't."""
    if len(typed.strip().splitlines()) > 1:
        raise BadRequestError(f"Line {at + 1} holds a line break: give one line at a time.")
    line = "".join(c for c in " ".join(typed.split()) if not is_invisible(c))
    if not form.keys(line):
        notes.append(f"Your line {at + 1} has no words to rhyme, so I wrote one.")
        return None
    bleeped = manners.bleep(line, request.blocked_words)
    if manners.is_bait(line) or manners.objection(bleeped, request.blocked_words):
        notes.append(f"I won't repeat your line {at + 1}, so I wrote one.")
        return None
    if bleeped != line:
        notes.append(f"I bleeped a word in your line {at + 1}.")
    return bleeped


def _length(form: Form, line: str, bounds: tuple[int, int]) -> int:
    return min(max(syllables(hear(form, line).sounds), bounds[0]), bounds[1])


def _tail(text: str) -> str:
    """The end of a long message, from the start of a word."""
    return text if len(text) <= MAX_LINE else text[-MAX_LINE:].split(" ", 1)[-1]


def _hype(voice: Voice) -> str | None:
    return "hype" if "hype" in voice.info.moods else None


def _offered(kind: str, typed: str | None, choices: list[str], voice: str) -> str | None:
    if typed is None or typed.lower() in choices:
        return typed and typed.lower()
    offer = f"choose from {', '.join(choices)}" if choices else "leave it out"
    raise BadRequestError(f"The voice {voice} has no such {kind}: {offer}.")
