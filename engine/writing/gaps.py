"""Writing the lines that a verse lacks, with a voice's own search, a stanza at a time."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from rapback.engine.judging import manners
from rapback.engine.schemas.errors import ImpossibleError
from rapback.engine.schemas.forms import MIN_SYLLABLES
from rapback.engine.writing.brief import Brief
from rapback.engine.writing.form import Form, Rhyme, within
from rapback.engine.writing.verifier import syllables, verify, verify_some
from rapback.engine.writing.voice import Voice, Written

_ATTEMPTS = 3


def fill_gaps(voice: Voice, form: Form, brief: Brief, kept: Mapping[int, str]) -> Written:
    lines, model = {**kept, **form.given}, voice.info.model
    near, notes = set[Rhyme](), list[str]()
    for number, span in enumerate(form.spans()):
        if all(at in lines for at in span):
            continue
        stanza, known = form.alone(span), within(span, kept)
        others = [line for at, line in sorted(lines.items()) if at not in span]
        own = _for_stanza(brief, span, form.size, others)
        try:
            written = _write(voice, stanza, own, known, others)
        except ImpossibleError:
            # The kept lines may be what no rhyme can follow, so those with a gap are let go.
            gaps = {stanza.rhyme(at - span.start) for at in span if at not in lines}
            fewer = {at: line for at, line in known.items() if stanza.rhyme(at) not in gaps}
            if fewer == known:
                raise
            written = _write(voice, stanza, own, fewer, others)
        lines |= dict(zip(span, written.lines, strict=True))
        near |= {(number, letter) for _, letter in written.near}
        model, notes = written.model, [*notes, *written.notes]
    whole = [lines[at] for at in range(form.size)]
    return Written(whole, voice.info.name, model, frozenset(near), tuple(dict.fromkeys(notes)))


def usual_length(counts: Iterable[int]) -> int | None:
    """Give a length such that lines within a syllable of it are even with these."""
    if not (ranked := sorted(counts)):
        return None
    return max((ranked[0] + ranked[-1]) // 2, MIN_SYLLABLES)


def name_lines(positions: Iterable[int]) -> str:
    """Name lines for a sentence.

    >>> name_lines([2]), name_lines([3, 0, 1])
    ('line 3', 'lines 1, 2 and 4')
    """
    *first, last = (str(at + 1) for at in sorted(positions))
    return f"lines {', '.join(first)} and {last}" if first else f"line {last}"


def _for_stanza(brief: Brief, span: range, size: int, others: list[str]) -> Brief:
    return replace(
        brief,
        said=(*others, *brief.said),
        seed=brief.seed + span.start,
        report=lambda done, total: brief.report(span.start + done, size),
    )


def _write(
    voice: Voice, form: Form, brief: Brief, kept: Mapping[int, str], others: list[str]
) -> Written:
    """The search holds only given lines, which need not scan, so the whole is checked again."""
    given, heard = {**kept, **form.given}, verify_some(form, kept).readings
    loose = replace(form, given=given, ends={at: heard[at][-1] for at in given})
    if not form.meter.pattern and not form.length:
        loose = replace(loose, length=usual_length(syllables(heard[at]) for at in kept))
    said = [form.keys(line) for line in brief.said]
    spent = {keys[-1] for keys in map(form.keys, others)} - form.language.refrains
    for attempt in range(_ATTEMPTS):
        written = voice.write(loose, replace(brief, seed=brief.seed + attempt))
        new = [form.keys(line) for at, line in enumerate(written.lines) if at not in given]
        # An end word from another stanza is a blemish, and no reason to fail.
        fussy = attempt < _ATTEMPTS - 1
        stale = [keys[-1] for keys in new if keys in said or (fussy and keys[-1] in spent)]
        if not stale and not verify(form, written.lines, written.near | form.near).faults:
            return written
        text = "\n".join(given.values())
        barred = [word for word in stale if manners.bleep(text, [word]) == manners.bleep(text)]
        brief = replace(brief, blocked_words=(*brief.blocked_words, *barred))
    raise ImpossibleError("I couldn't find a new line that fits the others. Try again.")
