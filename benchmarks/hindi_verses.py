"""Whether Hindi stanzas keep their buckets, copy nothing, and come quickly.

    python benchmarks/hindi_verses.py SONGS [--count 200] [--show]

SONGS is the unpacked Bollyrics folder. Copies are sought in its text and in the project's couplets
and drills, with a blurring of this script's own, not by the hashes that the voice uses.
"""

import argparse
import re
import time
from itertools import combinations, cycle
from pathlib import Path
from random import Random
from statistics import mean, median

from rapback.engine.schemas.verses import Verse, VerseRequest
from rapback.engine.settings import EngineSettings
from rapback.engine.sound.hindi.language import hindi
from rapback.engine.studio import Studio
from rapback.engine.training.hindi import DRILLS
from rapback.engine.training.hindi_corpus import read_texts
from rapback.engine.training.hindi_couplets import read_couplets
from rapback.engine.training.hindi_drills import Drills
from rapback.engine.writing.commission import commission_verse
from rapback.engine.writing.hindi import hindi_voice
from rapback.engine.writing.hindi_header import UNKNOWN
from rapback.engine.writing.hindi_patterns import themes, wordings

SCHEMES = ("ABAB", "AABB", "ABAB", "AABB", "ABBA", "AAA", "ABCD")
TOPICS = (
    "pyaar, rain, dosti, missing home, chaand, heartbreak, maa, the sea, zindagi, exams, desh, "
    "my best friend, baarish, money, tanhai, a long journey, shaadi, cricket, sapne, pizza, "
    "childhood, judaai, the night sky, chai, hope, बहार, time, paayal, dancing, prayer"
)
_BLURS = (
    *(("ee|y", "i"), ("oo", "u"), ("w", "v"), ("z", "j"), ("q", "k"), ("ph", "f")),
    *((r"(?<=[aeiou])n\b", ""), ("[ae]i", "e"), ("[^a-z ]|a|h", ""), (r"(.)\1+", r"\1")),
)


def blur(line: str) -> tuple[str, ...]:
    line = line.lower()
    for pattern, into in _BLURS:
        line = re.sub(pattern, into, line)
    return tuple(line.split())


def one_word_off(words: tuple[str, ...]) -> set[tuple[str, ...]]:
    return {words, *(words[:at] + words[at + 1 :] for at in range(len(words)))}


def keeps_buckets(verse: Verse) -> bool:
    return all(
        (one.letter == other.letter) == (one.bucket == other.bucket)
        for one, other in combinations(verse.lines, 2)
    )


def rhyme_grades(verse: Verse) -> list[float]:
    language = hindi()
    keys = [language.words(line.text[slice(*line.rhyme_span)])[0].key for line in verse.lines]
    return [
        language.nearness(language.sounds(keys[one])[0], language.sounds(keys[other])[0])
        for one, other in combinations(range(len(keys)), 2)
        if verse.lines[one].letter == verse.lines[other].letter
    ]


def patterned(verses: list[Verse]) -> float:
    known = set().union(*map(wordings, themes()))
    lines = [tuple(line.text.lower().split()) for verse in verses for line in verse.lines]
    return mean(
        line in known
        or any((*line[:at], UNKNOWN, *line[at + 1 :]) in known for at in range(len(line)))
        for line in lines
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("songs", type=Path)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--show", action="store_true", help="print each verse")
    arguments = parser.parse_args()
    studio = Studio(settings := EngineSettings())
    voice = hindi_voice(settings)
    voice.warm()
    verses, seconds, busy = [], [], time.process_time()
    for seed, scheme, topic in zip(
        range(arguments.count), cycle(SCHEMES), cycle(TOPICS.split(", "))
    ):
        request, began = VerseRequest(scheme=scheme, topic=topic, seed=seed), time.perf_counter()
        verses.append(studio.write(commission_verse(request, lambda *_: voice, lambda *_: None)))
        seconds.append(time.perf_counter() - began)
        if arguments.show:
            print(topic, scheme, verses[-1].text.replace("\n", " / "), sep="\t")
    busy = time.process_time() - busy

    sung = {line for text in read_texts(arguments.songs).values() for line in text.splitlines()}
    plain = {" ".join(line) for couplet in read_couplets() for line in couplet.lines}
    drilled = set(map(" ".join, Drills(DRILLS, Random(1)).lines))
    texts = {"song": sung, "couplet": plain, "drill": drilled}
    sources = {name: set(map(blur, lines)) for name, lines in texts.items()}
    written = [blur(line.text) for verse in verses for line in verse.lines]
    grades = [grade for verse in verses for grade in rhyme_grades(verse)]
    print(f"{sum(map(keeps_buckets, verses))} of {len(verses)} stanzas keep their buckets")
    print(f"{mean(grade >= 0.8 for grade in grades):.0%} of rhymes share more than a last sound")
    print(f"{len(set(written))} of {len(written)} lines are different")
    print(f"{patterned(verses):.0%} of lines fit a pattern")
    for name, lines in sources.items():
        whole, near = set(map("".join, lines)), set().union(*map(one_word_off, lines))
        copies = sum("".join(line) in whole for line in written)
        close = mean(not near.isdisjoint(one_word_off(line)) for line in written)
        print(f"{copies} lines copy a {name}'s line, and {close:.0%} are within a word of one")
    print(f"seconds a stanza: median {median(seconds):.2f}, most {max(seconds):.2f}", end="; ")
    print(f"{busy / len(verses):.2f} of CPU")


if __name__ == "__main__":
    main()
