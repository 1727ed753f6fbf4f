"""Mending a user's verse into a form, and writing one line of a verse again."""

from dataclasses import replace
from functools import partial

from rapback.engine.endpoints import Report
from rapback.engine.judging import manners
from rapback.engine.schemas.errors import BadRequestError, ImpossibleError
from rapback.engine.schemas.forms import MAX_SYLLABLES
from rapback.engine.schemas.repairs import RepairRequest
from rapback.engine.schemas.verses import MAX_TOPIC, ReplyRequest, Verse, VerseRequest
from rapback.engine.sound.languages import detect_language
from rapback.engine.writing.challenge import spoken
from rapback.engine.writing.commission import (
    Commission,
    VoiceFor,
    commission_reply,
    commission_verse,
    given_line,
    line_length,
)
from rapback.engine.writing.delivery import deliver
from rapback.engine.writing.form import Form
from rapback.engine.writing.gaps import name_lines, usual_length
from rapback.engine.writing.goals import hear
from rapback.engine.writing.manuscript import Manuscript, nearest_scheme, read_manuscript
from rapback.engine.writing.nudges import nudge
from rapback.engine.writing.salvage import salvage
from rapback.engine.writing.surprise import surprises
from rapback.engine.writing.verifier import syllables, verify, verify_some

_LONGEST_FLOW = 2 * MAX_SYLLABLES
_SAMPLE = 1000
"""Characters enough to tell a verse's language."""


def as_verse(request: RepairRequest, voice_for: VoiceFor, script: Manuscript) -> VerseRequest:
    """Give the request that would write such a verse from nothing."""
    heard = detect_language("\n".join(script.lines)[:_SAMPLE])
    fields = request.model_dump(exclude={"text", "scheme", "redo", "avoid", "challenge"})
    language = voice_for(request.voice, request.language, heard).info.language
    return VerseRequest.model_validate(fields | {"language": language, "stanzas": script.stanzas})


def repair(request: RepairRequest, voice_for: VoiceFor, report: Report) -> Verse:
    script = read_manuscript(request)
    job = commission_verse(as_verse(request, voice_for, script), voice_for, report)
    form = replace(job.form, scheme=request.scheme or nearest_scheme(script, job.form.language))
    brief = replace(job.brief, said=tuple(request.avoid))
    job = Commission(job.voice, form, brief, [*script.notes, *job.notes])
    if request.redo:
        return _redo(_answering(job, request), script.lines, request.redo - 1)
    return _mend(job, script.lines, request)


def _mend(job: Commission, typed: list[str], request: RepairRequest) -> Verse:
    form, brief, notes = job.form, job.brief, job.notes
    lines: dict[int, str] = {}
    for at, line in enumerate(typed):
        if form.keys(line) and not manners.objection(line, brief.blocked_words):
            lines[at] = line
        elif cleaned := given_line(line, at + 1, form, request, notes):
            lines[at] = cleaned
    _screen(job, list(lines.values()))
    sound = salvage(form, lines, {}, partial(surprises, job.voice, brief))
    kept = nudge(form, lines, sound)
    # Dropping a word may join two others into a phrase that can't be posted.
    if kept != sound and manners.objection(
        "\n".join(kept[at] for at in sorted(kept)), brief.blocked_words
    ):
        kept = sound
    _check_lengths(form, kept)
    rough = {
        at: manners.bleep(line)
        for at, line in lines.items()
        if at not in kept and not manners.is_bait(line)
    }
    written = job.voice.fill(
        form, replace(_about(job, list(rough.values())).brief, rough=rough), kept
    )
    changed = [at for at, line in enumerate(written.lines) if line != lines.get(at)]
    if changed:
        notes.append(f"I changed {name_lines(changed)}.")
    else:
        notes.append("It keeps the form as it is.")
    return deliver(job, written)


def _redo(job: Commission, lines: list[str], at: int) -> Verse:
    others = {other: line for other, line in enumerate(lines) if other != at}
    _screen(job, list(others.values()))
    form = _as_it_stands(job.form, others, at)
    if not form.meter.pattern and not form.length:
        form = replace(form, length=_length_among(form, lines, at))
    if at == form.stanza(at).start and not job.brief.challenge:
        following = [others[other] for other in form.stanza(at) if other != at][:2]
        job = _about(job, [line for line in following if not manners.is_bait(line)])
    brief = replace(job.brief, said=(*job.brief.said, lines[at]))
    written = job.voice.fill(form, brief, {})
    if form.meter.pattern:
        # A line that scans is shown as the meter reads it, as it was the first time.
        bare = Form(form.language, "A", form.meter)
        unscanned = {other: line for other, line in others.items() if verify(bare, [line]).faults}
        strict = replace(form, given=unscanned)
        form = form if verify(strict, written.lines, written.near | form.near).faults else strict
    return deliver(replace(job, form=form, notes=[*job.notes, f"Line {at + 1} is new."]), written)


def _answering(job: Commission, request: RepairRequest) -> Commission:
    """Give a reply's new line the challenge that the reply had."""
    if not request.challenge:
        return job
    asked = ReplyRequest(
        text=request.challenge,
        pronunciations=request.pronunciations,
        blocked_words=request.blocked_words,
    )
    reply = commission_reply(asked, lambda *_: job.voice, job.brief.report)
    topic = job.brief.topic or reply.brief.topic
    return replace(
        job,
        form=replace(job.form, challenge=reply.form.challenge, length=reply.form.length),
        brief=replace(job.brief, topic=topic, challenge=reply.brief.challenge),
    )


def _as_it_stands(form: Form, others: dict[int, str], redone: int) -> Form:
    """Hold the other lines, with any rhyme that was only near to begin with."""
    form = replace(form, given=others)
    near = frozenset(form.rhyme(fault.line) for fault in verify_some(form, {}).faults)
    form = replace(form, near=near)
    if faults := verify_some(form, {}).faults:
        raise ImpossibleError(
            f"Apart from line {redone + 1}, the verse must keep {form.scheme}, "
            f"but line {faults[0].line + 1} doesn't. Fix the whole verse instead."
        )
    return form


def _length_among(form: Form, lines: list[str], at: int) -> int | None:
    beside = [other for other in form.stanza(at) if other != at and form.keys(lines[other])]
    # A seed line may be far longer or shorter than the lines that were written for it.
    return usual_length(line_length(form, lines[other]) for other in beside)


def _about(job: Commission, lines: list[str]) -> Commission:
    """The English search reads only earlier lines, so others stand in for a missing topic."""
    if job.brief.topic or job.form.language.code != "en":
        return job
    topic = manners.bleep(spoken(", ".join(lines))[:MAX_TOPIC], job.brief.blocked_words)
    return replace(job, brief=replace(job.brief, topic=topic or None))


def _screen(job: Commission, lines: list[str]) -> None:
    if reason := manners.objection("\n".join(lines), job.brief.blocked_words):
        raise ImpossibleError(reason)


def _check_lengths(form: Form, kept: dict[int, str]) -> None:
    """In flow, new lines match the kept ones, so those bound the cost of the search."""
    for at, line in kept.items() if len(kept) < form.size else ():
        if (count := syllables(hear(form, line).sounds)) > _LONGEST_FLOW:
            raise BadRequestError(
                f"Line {at + 1} has {count} syllables, and I match up to {_LONGEST_FLOW}: "
                "break it up."
            )
