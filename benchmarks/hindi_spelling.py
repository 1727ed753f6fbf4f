"""How often two people's spellings of a word both land in the Devanagari word's bucket.

    python benchmarks/hindi_spelling.py DATA [--misses]

DATA holds hindi-spellings.jsonl.gz, from Dakshina (Roark et al., 2020). The rules were tuned on
the words of one half; the figure to quote is that of the other.
"""

import argparse
import gzip
import json
import re
from collections import defaultdict
from itertools import combinations
from pathlib import Path
from statistics import mean
from zlib import crc32

from rapback.engine.sound.hindi.language import hindi

PAPER_TABLE = (
    "(ein|e|ey|^hai|^hain|^mai|^jai|^main)$",
    "(a|yan|yaan|uan)$",
    "(u|oo|oon|un)$",
    "(i|in)$",
    *(f"{letter}$" for letter in "dkhrmtlbp"),
)


def paper_bucket(word: str) -> int | None:
    word = re.sub("ee$", "i", word)
    return next((at for at, ending in enumerate(PAPER_TABLE) if re.search(ending, word)), None)


def key(word: str) -> str:
    return hindi().words(word)[-1].key


def bucket(word: str) -> str:
    return hindi().reading([key(word)])[0].rhyme


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--misses", action="store_true", help="list the tuning half's misses")
    arguments = parser.parse_args()
    typed = defaultdict(list)
    with gzip.open(arguments.data / "hindi-spellings.jsonl.gz", "rt", encoding="utf-8") as rows:
        for row in map(json.loads, rows):
            typed[row["devanagari"]].append(row["roman"])
    for half, name in enumerate(("tuning", "held out")):
        words = [word for word in typed if crc32(word.encode()) % 2 == half]
        pairs = {word: list(combinations(typed[word], 2)) for word in words if len(typed[word]) > 1}
        if arguments.misses and name == "tuning":
            for word in pairs:
                if missed := [each for each in typed[word] if bucket(each) != bucket(word)]:
                    print(word, bucket(word), *missed)
        measures = {
            "both in the Devanagari word's bucket": lambda word, one, other: (
                bucket(one) == bucket(other) == bucket(word)
            ),
            "in one bucket by the paper's table": lambda word, one, other: (
                paper_bucket(one) == paper_bucket(other) is not None
            ),
            "given one spelling": lambda word, one, other: key(one) == key(other),
        }
        print(f"{name}: {len(pairs)} words with two or more spellings")
        for label, agrees in measures.items():
            share = mean(mean(agrees(word, *pair) for pair in pairs[word]) for word in pairs)
            print(f"  {share:.1%} {label}")


if __name__ == "__main__":
    main()
