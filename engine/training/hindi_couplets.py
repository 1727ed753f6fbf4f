"""The project's own plain couplets, which teach the Hindi model whole sentences on one theme."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from rapback.engine.training.hindi_corpus import Words
from rapback.engine.training.hindi_sheets import announce
from rapback.engine.writing.hindi_header import UNKNOWN, VERSE, write_header
from rapback.engine.writing.hindi_patterns import respell
from rapback.engine.writing.hindi_synonyms import OPENERS, SYNONYMS
from rapback.engine.writing.sheet import write_sheet

COUPLETS = Path(__file__).with_suffix(".tsv")
_TIMED = frozenset({*OPENERS, "roz", "din", "kal", "har", "hamesha", "kabhi", "tha", "thi", "raha"})


class Couplet(NamedTuple):
    topics: Words
    mood: str | None
    lines: tuple[Words, Words]


def read_couplets() -> list[Couplet]:
    couplets = []
    for row in COUPLETS.read_text("utf-8").splitlines()[1:]:
        topics, mood, text = row.split("\t")
        lines = list(map(respell, text.split(" / ")))
        couplets += [
            Couplet(respell(topics), None if mood == "-" else mood, pair)
            for pair in zip(lines[::2], lines[1::2], strict=True)
        ]
    return couplets


def couplet_sheets(
    couplets: Sequence[Couplet], known: Collection[str], nouns: Sequence[str], random: Random
) -> Iterator[str]:
    """Pair each couplet with another on its topic, in one of the orders of a quatrain."""
    for couplet in couplets:
        topic = random.choices(couplet.topics, [_bearing(t, couplet) for t in couplet.topics])[0]
        others = [other for other in couplets if topic in other.topics and other is not couplet]
        if not others:
            continue
        partner = random.choices(others, [_bearing(topic, other) for other in others])[0]
        first, second = (random.sample(each.lines, 2) for each in (couplet, partner))
        lines = [first[0], *random.sample([first[1], second[0]], 2), second[1]]
        lines = [
            other if random.random() < 0.55 and (topic in other or topic not in line) else line
            for line, other in zip(lines, map(reworded, lines), strict=True)
        ]
        if topic == UNKNOWN and random.random() < 0.6:
            topic = random.choice(nouns)
            lines = [tuple(topic if word == UNKNOWN else word for word in line) for line in lines]
        header = write_header(VERSE, None, couplet.mood if random.random() < 0.5 else None, [topic])
        yield write_sheet(header, list(map(" ".join, lines)), announce(lines, known, random))


def all_wordings(couplets: Sequence[Couplet]) -> list[Words]:
    lines = [line for couplet in couplets for line in couplet.lines]
    return list(dict.fromkeys([*lines, *map(reworded, lines)]))


def reworded(line: Words) -> Words:
    """Give a line's one other wording, from which the model learns how wordings may vary."""
    wordings = [
        (*line[:at], other, *line[at + 1 :])
        for at, word in enumerate(line[:-2])
        for other in SYNONYMS.get(word, ())
        if other != word and (at or word != "par")
    ]
    if line[0] in OPENERS:
        wordings.append(line[1:])
    elif line[0] in ("main", "mujhe", "mera", "meri") and _TIMED.isdisjoint(line):
        wordings += [(opener, *line) for opener in OPENERS]
    return Random(" ".join(line)).choice(wordings or [line])


def _bearing(topic: str, couplet: Couplet) -> int:
    """Favour the couplets that name a topic."""
    return 1 + 5 * any(topic in line for line in couplet.lines)
