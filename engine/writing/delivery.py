"""From written lines to the answer, by way of the verifier."""

from collections.abc import Iterator

from rapback.engine.audio import can_perform
from rapback.engine.schemas.errors import RapbackError
from rapback.engine.schemas.lines import Line
from rapback.engine.schemas.verses import Verse
from rapback.engine.writing.commission import Commission
from rapback.engine.writing.form import Form
from rapback.engine.writing.verifier import Verdict, syllables, verify
from rapback.engine.writing.voice import Written


def deliver(commission: Commission, written: Written) -> Verse:
    form = commission.form
    verdict = verify(form, written.lines, written.near | form.near)
    if verdict.faults:
        raise RapbackError(f"The voice {written.voice} broke the form. Try again.")
    size = len(form.scheme)
    stanzas = (written.lines[at : at + size] for at in range(0, form.size, size))
    verse = Verse(
        text="\n\n".join("\n".join(stanza) for stanza in stanzas),
        lines=[_line(form, at, text, verdict) for at, text in enumerate(written.lines)],
        scheme=form.scheme,
        meter=form.meter.name,
        language=form.language.code,
        voice=written.voice,
        model=written.model,
        seed=commission.brief.seed,
        notes=[*commission.notes, *written.notes, *_near_notes(form, written)],
    )
    verse.performable = can_perform(verse)
    return verse


def _line(form: Form, at: int, text: str, verdict: Verdict) -> Line:
    words, sounds, pattern = form.language.words(text), verdict.readings[at], form.meter.pattern
    stress = form.language.beats([word.key for word in words], sounds)
    if pattern and at not in form.given:
        slots = zip(pattern, stress, strict=True)
        stress = "".join(heard if slot == "x" else slot for slot, heard in slots)
    return Line(
        text=text,
        syllables=syllables(sounds),
        stress=stress,
        letter=form.rhyme(at)[1],
        rhyme_span=(words[-1 - verdict.refrains[at]].start, words[-1].end),
        bucket=sounds[-1].rhyme if form.language.code == "hi" else None,
    )


def _near_notes(form: Form, written: Written) -> Iterator[str]:
    for rhyme in sorted(written.near | form.near):
        lines = [at for at in range(form.size) if form.rhyme(at) == rhyme]
        lead = written.lines[min(lines, key=lambda at: at not in form.given)]
        # A challenge hasn't been screened, so its word is not repeated.
        word = "your last word"
        if not form.challenge or rhyme != form.rhyme(0):
            last = form.language.words(lead)[-1]
            word = f"“{lead[last.start : last.end]}”"
        if rhyme not in written.near:
            yield f"Your lines on {word} are a near rhyme."
        else:
            other = " else" if len(lines) > 4 else ""
            yield f"Nothing{other} that fits rhymes with {word}, so I took the nearest sound."
