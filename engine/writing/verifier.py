"""The last word on form. No verse leaves the engine without passing here."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import NamedTuple

from rapback.engine.schemas.errors import ImpossibleError
from rapback.engine.sound.language import HEARD_AS_RHYME, Sound
from rapback.engine.writing.form import Form, Rhyme, scans

_CHALLENGE = -1


class Fault(NamedTuple):
    line: int
    """The line to rewrite, from 0."""
    message: str


@dataclass
class Verdict:
    faults: list[Fault] = field(default_factory=list)
    readings: list[list[Sound]] = field(default_factory=list)
    """A sound for each word of each line, the same for rhyme and for meter."""
    refrains: list[int] = field(default_factory=list)
    """For each line, how many words of shared refrain follow its rhyme word."""


class _End(NamedTuple):
    """A line's rhyme word, with the ways to say it that suit the line."""

    at: int
    key: str
    sounds: list[Sound]


def verify(form: Form, lines: Sequence[str | None], near: Collection[Rhyme] = ()) -> Verdict:
    """Check lines against a form. The rhymes in `near` have no perfect partner, and need none.

    `None` stands for a line that is still to be written.
    """
    if len(lines) != form.size:
        return Verdict([Fault(0, f"the verse has {len(lines)} lines, not {form.size}")])
    keys = {at: form.keys(line) for at, line in enumerate(lines) if line is not None}
    if silent := [Fault(at, f"line {at + 1} has no words") for at in keys if not keys[at]]:
        return Verdict(silent)
    verdict = Verdict(refrains=[0] * len(lines))
    ways = {at: _readings(form, at, keys[at], verdict.faults) for at in keys}
    verdict.readings = [ways[at][0] if at in ways else [] for at in range(len(lines))]
    groups: dict[Rhyme, list[int]] = {}
    if form.challenge:
        keys[_CHALLENGE] = form.keys(form.challenge)
        ways[_CHALLENGE] = [form.language.reading(keys[_CHALLENGE])]
        groups[form.rhyme(0)] = [_CHALLENGE]
    # The user's lines come first, so that a fault falls on a line that can be rewritten.
    for at in sorted(keys.keys() - {_CHALLENGE}, key=lambda at: (at not in form.given, at)):
        groups.setdefault(form.rhyme(at), []).append(at)
    for rhyme, group in groups.items():
        refrain = _refrain(form, [keys[at] for at in group])
        ends = [
            _End(at, keys[at][-1 - refrain], [way[-1 - refrain] for way in ways[at]])
            for at in group
        ]
        said, faults = min(_sayings(form, ends, rhyme in near), key=lambda saying: len(saying[1]))
        verdict.faults += faults
        for end, sound in zip(ends, said, strict=True):
            if end.at != _CHALLENGE:
                verdict.readings[end.at] = ways[end.at][end.sounds.index(sound)]
                verdict.refrains[end.at] = refrain
    verdict.faults += _clashes(form, verdict.readings)
    if not form.meter.pattern:
        verdict.faults += _uneven(form, verdict.readings)
    return verdict


def verify_some(form: Form, lines: Mapping[int, str]) -> Verdict:
    """Check the lines that are known so far, by position, together with the user's own."""
    known = {**lines, **form.given}
    return verify(form, [known.get(at) for at in range(form.size)], form.near)


def settle_given(form: Form) -> Form:
    """Hear the user's lines against each other, and refuse them if they break the scheme."""
    near, ends = set(), dict[int, Sound]()
    for one, other in combinations(sorted(form.given), 2):
        if other not in form.stanza(one):
            continue
        pair = [form.given[one], form.given[other]]
        same = form.rhyme(one) == form.rhyme(other)
        alone = Form(form.language, "AA" if same else "AB", given=dict(enumerate(pair)))
        verdict = verify(alone, pair)
        heard = [sounds[-1] for sounds in verdict.readings]
        if same:
            ends = dict(zip((one, other), heard, strict=True)) | ends
        if not verdict.faults:
            continue
        audible = same and form.language.nearness(*heard) >= HEARD_AS_RHYME
        if not audible or verify(alone, pair, [(0, "A")]).faults:
            must = "must end in different words that rhyme" if same else "must not rhyme"
            raise ImpossibleError(f"In this scheme, your lines {one + 1} and {other + 1} {must}.")
        near.add(form.rhyme(one))
    return replace(form, near=frozenset(near), ends=ends)


def syllables(sounds: Sequence[Sound]) -> int:
    return sum(len(sound.stress) for sound in sounds)


def _readings(form: Form, at: int, keys: list[str], faults: list[Fault]) -> list[list[Sound]]:
    """Give a reading of the line for each way to say its last word that keeps the meter."""
    language, pattern = form.language, form.meter.pattern
    usual = [language.sounds(key)[0] for key in keys]
    free = [[*usual[:-1], last] for last in language.sounds(keys[-1])]
    if at in form.given:
        heard = language.reading(keys)
        return [heard, *([*heard[:-1], way[-1]] for way in free)]
    if not pattern:
        return free
    reached: dict[int, list[Sound]] = {0: []}
    for key in keys[:-1]:
        earlier, reached = reached, {}
        for count, said in earlier.items():
            for sound in language.sounds(key):
                if scans(sound.stress, pattern, count):
                    reached.setdefault(count + len(sound.stress), [*said, sound])
    fitting = [
        [*reached[start], last]
        for last in language.sounds(keys[-1])
        if (start := len(pattern) - len(last.stress)) in reached
        and scans(last.stress, pattern, start)
    ]
    if not fitting:
        wrong = f"has {syllables(usual)} syllables, not {len(pattern)}"
        if syllables(usual) == len(pattern):
            wrong = f"puts a stress off the beat of {pattern}"
        faults.append(Fault(at, f"line {at + 1} {wrong}"))
    return fitting or free


def _refrain(form: Form, lines: list[list[str]]) -> int:
    """Count the last words that all these lines share, in a language that has refrains."""
    if not form.language.refrains or len(lines) < 2:
        return 0
    shared = 0
    while all(len(line) > shared + 1 for line in lines) and (
        len({line[-1 - shared] for line in lines}) == 1
    ):
        shared += 1
    return shared


def _sayings(form: Form, ends: list[_End], near: bool) -> Iterator[tuple[list[Sound], list[Fault]]]:
    """Try each sound of the first rhyme word, with the others said to suit it."""
    for lead in ends[0].sounds:
        said, faults = [lead], []
        for count, end in enumerate(ends[1:], 1):
            sound = max(end.sounds, key=lambda sound: sum(map(sound.rhymes_with, said)))
            for other, heard in zip(ends[:count], said, strict=True):
                if near:
                    rhymes = heard is not lead or form.language.nearness(sound, lead) > 0
                else:
                    rhymes = sound.rhymes_with(heard)
                if end.key == other.key or not rhymes:
                    partner = "the challenge" if other.at == _CHALLENGE else f"line {other.at + 1}"
                    wrong = f"line {end.at + 1} must end in a different word that rhymes with"
                    faults.append(Fault(end.at, f"{wrong} '{other.key}' in {partner}"))
                    break
            said.append(sound)
        yield said, faults


def _clashes(form: Form, readings: list[list[Sound]]) -> Iterator[Fault]:
    for first in range(0, form.size, len(form.scheme)):
        for pair in combinations([at for at in form.stanza(first) if readings[at]], 2):
            one, other = sorted(pair, key=lambda at: at not in form.given)
            alike = readings[one][-1].rhyme == readings[other][-1].rhyme
            if alike and form.rhyme(one) != form.rhyme(other):
                yield Fault(other, f"line {other + 1} must not rhyme with line {one + 1}")


def _uneven(form: Form, readings: list[list[Sound]]) -> Iterator[Fault]:
    written = [at for at, said in enumerate(readings) if said and at not in form.given]
    counts = {at: syllables(readings[at]) for at in written}
    for at, count in counts.items():
        stanza = sorted(counts[line] for line in form.stanza(at) if line in counts)
        wanted = form.length or stanza[len(stanza) // 2]
        if abs(count - wanted) > 1 and (form.length or stanza[-1] - stanza[0] > form.spread):
            yield Fault(at, f"line {at + 1} has {count} syllables, but should have about {wanted}")
