"""Turning a request into a voice, a form and a brief."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, replace

from rapback.engine.endpoints import Report
from rapback.engine.hearing.text import strip_markup
from rapback.engine.judging import manners
from rapback.engine.schemas.base import LanguageCode
from rapback.engine.schemas.errors import BadRequestError
from rapback.engine.schemas.forms import MAX_SYLLABLES, parse_meter
from rapback.engine.schemas.verses import MAX_LINE, ReplyRequest, VerseRequest, WritingRequest
from rapback.engine.sound.languages import detect_language, get_language
from rapback.engine.writing.brief import Brief
from rapback.engine.writing.challenge import is_invisible, pictured, spoken, spoken_lines
from rapback.engine.writing.form import Form
from rapback.engine.writing.goals import hear
from rapback.engine.writing.verifier import settle_given, syllables
from rapback.engine.writing.voice import Voice

VoiceFor = Callable[[str | None, LanguageCode | None, LanguageCode], Voice]
"""Takes the voice and the language that were asked for, and the language to fall back on."""

_SEED_LENGTHS = (4, MAX_SYLLABLES)
_REPLY_LENGTHS = (8, 15)
_REMEMBERED_LINES = 80


@dataclass(frozen=True)
class Commission:
    voice: Voice
    form: Form
    brief: Brief
    notes: list[str]


def choose_voice(request: VerseRequest | ReplyRequest, voice_for: VoiceFor) -> Voice:
    """Find the voice, and refuse what it doesn't offer. Quick enough to call before queueing."""
    if isinstance(request, ReplyRequest):
        said = "\n".join(spoken_lines(request.text))
        return voice_for(request.voice, request.language, detect_language(said[-2 * MAX_LINE :]))
    own = "\n".join(request.own_lines().values())[: 2 * MAX_LINE]
    voice = voice_for(request.voice, request.language, detect_language(own) if own else "en")
    info = voice.info
    for kind, choices in (("mood", info.moods), ("style", info.styles), ("era", info.eras)):
        if getattr(request, kind) not in (None, *choices):
            offer = f"choose from {', '.join(choices)}" if choices else "leave it out"
            raise BadRequestError(f"The voice {info.name} has no such {kind}: {offer}.")
    if info.language == "hi" and parse_meter(request.meter).pattern.strip("x"):
        raise BadRequestError("Hindi has no stress meters: give flow or a syllable count.")
    return voice


def commission_verse(request: VerseRequest, voice_for: VoiceFor, report: Report) -> Commission:
    voice = choose_voice(request, voice_for)
    form = _form(request, voice, request.scheme)
    form = replace(form, meter=parse_meter(request.meter), stanzas=request.stanzas)
    notes: list[str] = []
    topic = _topic(request.topic, request, notes)
    given = {}
    for number, line in request.own_lines().items():
        if kept := given_line(line, number, form, request, notes):
            given[number - 1] = kept
        elif number == 1:
            topic = topic or pictured(line)
    form = replace(form, given=given)
    if given and not form.meter.pattern:
        form = replace(form, length=line_length(form, given[min(given)]))
    brief = _brief(request, topic, report)
    brief = replace(brief, mood=request.mood, style=request.style, era=request.era)
    return Commission(voice, settle_given(form), brief, notes)


def commission_reply(request: ReplyRequest, voice_for: VoiceFor, report: Report) -> Commission:
    voice = choose_voice(request, voice_for)
    form = _form(request, voice, "AABB")
    lines = [line for line in spoken_lines(request.text) if form.keys(line)]
    notes: list[str] = []
    said = [line for past in request.rounds for line in past.reply.splitlines()]
    brief = _brief(request, _topic(request.topic, request, notes), report)
    brief = replace(brief, said=tuple(line[:MAX_LINE] for line in said[-_REMEMBERED_LINES:]))
    if not lines:
        brief = replace(brief, topic=pictured(request.text) or "a rapper with nothing to say")
    elif manners.is_bait("\n".join(lines)):
        brief = replace(brief, topic=manners.DEFLECTION, mood=_hype(voice))
        notes.append("I roast bars, and nothing else.")
    else:
        lines[-1] = lines[-1][: form.language.words(lines[-1])[-1].end]
        last = _tail(lines[-1])
        form = replace(form, challenge=last, length=line_length(form, last, _REPLY_LENGTHS))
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
    topic = spoken(typed) or pictured(typed) or ""
    if manners.is_bait(topic):
        notes.append("I won't rap about that, so here is something else.")
        return manners.DEFLECTION
    bleeped = manners.bleep(topic, request.blocked_words)
    if bleeped == topic:
        return topic or None
    notes.append("I left a word out of your topic.")
    return " ".join(bleeped.replace(manners.BLEEP, " ").split()) or manners.DEFLECTION


def given_line(
    typed: str, number: int, form: Form, request: WritingRequest, notes: list[str]
) -> str | None:
    """Give a user's line as it will stand in the verse, or nothing if it can't."""
    line = "".join(c for c in strip_markup(typed) if not is_invisible(c))
    if not form.keys(line):
        notes.append(f"Your line {number} has no words to rhyme, so I wrote one.")
        return None
    bleeped = manners.bleep(line, request.blocked_words)
    if manners.is_bait(line) or manners.objection(bleeped, request.blocked_words):
        notes.append(f"I won't repeat your line {number}, so I wrote one.")
        return None
    if bleeped != line:
        notes.append(f"I bleeped a word in your line {number}.")
    return bleeped


def line_length(form: Form, line: str, bounds: tuple[int, int] = _SEED_LENGTHS) -> int:
    return min(max(syllables(hear(form, line).sounds), bounds[0]), bounds[1])


def _tail(text: str) -> str:
    """The end of a long message, from the start of a word."""
    return text if len(text) <= MAX_LINE else text[-MAX_LINE:].split(" ", 1)[-1]


def _hype(voice: Voice) -> str | None:
    return "hype" if "hype" in voice.info.moods else None
