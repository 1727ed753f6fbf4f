"""Rhyme density on the scale of Malmi et al. (Raplyzer, DeepBeat), to set beside their figures.

    python benchmarks/density.py FILE...

Needs the `espeak` program. Each file is one text; rapback's own density is printed beside it.
"""

import argparse
import re
import shutil
import subprocess
from pathlib import Path
from statistics import fmean

from rapback.engine.hearing.analysis import analyse
from rapback.engine.hearing.text import read_stanzas
from rapback.engine.schemas.analyses import MAX_LINES
from rapback.engine.sound.english.language import english

LOOKBACK = 15
# eSpeak's vowel characters. A diphthong is two of them; schwa, written @, is left out.
VOWELS = frozenset("aeiouAEIOUV035L")
# Raplyzer counts these pairs as one vowel.
ALIKE = str.maketrans("EIO0", "eioo")


def transcribe(text: str) -> list[str]:
    """Give eSpeak's phonemes for each word."""
    program = shutil.which("espeak") or shutil.which("espeak-ng")
    if not program:
        raise SystemExit("Install eSpeak first, for example with: apt-get install espeak")
    # A repeated line, such as a chorus, counts once.
    lines = dict.fromkeys(line for stanza in read_stanzas(text) for line in stanza)
    # A full stop after each line keeps eSpeak from running two lines into one word.
    spoken = "".join(f"{line}.\n" for line in lines)
    result = subprocess.run(
        [program, "-xq", "-ven-us"], input=spoken, capture_output=True, encoding="utf-8", check=True
    )
    return [word for each in result.stdout.split() if (word := re.sub(r"[',_:!|]", "", each))]


def published_density(text: str) -> float:
    """Average, over the words, the longest run of vowels that each shares with a recent word."""
    words = transcribe(text)
    vowels: list[str] = []
    ends: list[tuple[str, int]] = []
    for word in words:
        if own := [letter for letter in word.translate(ALIKE) if letter in VOWELS]:
            vowels += own
            ends.append((word, len(vowels)))
    longest = [
        max(
            (
                _shared_run(vowels, earlier, end)
                for other, earlier in ends[max(0, at - LOOKBACK) : at]
                if other != word
            ),
            default=0,
        )
        for at, (word, end) in enumerate(ends)
    ]
    return fmean(longest) if longest else 0.0


def _shared_run(vowels: list[str], earlier: int, later: int) -> int:
    """Count equal vowels backwards from two word ends, until the runs would overlap."""
    run = 0
    while (
        run < min(earlier, later - earlier) and vowels[earlier - run - 1] == vowels[later - run - 1]
    ):
        run += 1
    return run if run > 1 else 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    print("| Text | Published scale | rhyme_density |\n|---|---|---|")
    for file in parser.parse_args().files:
        text = "\n".join(file.read_text("utf-8").splitlines()[:MAX_LINES])
        ours = analyse(text, english()).rhyme_density
        print(f"| {file.name} | {published_density(text):.2f} | {ours:.2f} |")


if __name__ == "__main__":
    main()
