"""Cut songs into training sheets, with a topic, mood and era that need no labels."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from random import Random

from rapback.engine.sound.hindi.refrains import REFRAINS
from rapback.engine.training.hindi_corpus import Song, Words
from rapback.engine.writing.hindi_header import SONG, era_of, write_header
from rapback.engine.writing.sheet import write_sheet

MOOD_WORDS = {
    "romantic": "pyaar ishq mohabbat sanam deewana deewani baahon chaahat mehboob dilbar haseen",
    "sad": "dard gham aansu tanha tanhai judaai juda bewafa toota rona roye ashq udaas maut sitam",
    "happy": "khushi khushiyaan bahaar jhoome jhum gaaye suhana muskura hansi khile khush mausam",
    "party": "naach nach nachle naache masti daaru nasha talli thumke kamar dhoom baby party dance",
    "devotional": "ram prabhu bhagwaan shyaam maiya daata maula allah krishna jai bhakti charnon",
    "patriotic": "desh vatan bharat hindustan azaadi tiranga shaheed veer sarhad jhanda qurbaan",
}
_AFTER_NOUNS = frozenset({"ka", "ki", "ke", "mein", "se", "ko", "pe", "ne", "wali", "bhari"})
_BEFORE_NOUNS = frozenset({"ka", "ki", "mera", "meri", "tera", "teri", "apna", "apni", "ye", "is"})


def mood_of(lines: Sequence[Words]) -> str | None:
    uses = Counter(word for line in lines for word in line)
    # Love is in most songs, so it takes more of it to stand out.
    scores = {
        mood: sum(math.sqrt(uses[word]) for word in words.split()) / (1 + (mood == "romantic") / 2)
        for mood, words in MOOD_WORDS.items()
    }
    mood = max(scores, key=scores.__getitem__)
    return mood if scores[mood] >= 1.9 else None


def topic_weights(songs: Sequence[Song], vocabulary: Collection[str]) -> dict[str, float]:
    """Weigh each word as a topic: it should stand where nouns stand, and not be in every song."""
    uses = Counter(word for song in songs for line in song.lines for word in line)
    spread = Counter(word for song in songs for word in set().union(*song.lines))
    as_noun: Counter[str] = Counter()
    for first, second in (pair for song in songs for line in song.lines for pair in pairwise(line)):
        as_noun[first] += second in _AFTER_NOUNS
        as_noun[second] += first in _BEFORE_NOUNS
    return {
        word: (as_noun[word] / (uses[word] + 5) * min(4.0, math.log(len(songs) / count))) ** 2
        for word, count in spread.items()
        if word in vocabulary
    }


def announce(lines: Sequence[Words], known: Collection[str], random: Random) -> dict[int, str]:
    """Pick half the lines, and give each one's last word, or its rhyme word and refrain."""
    endings = {}
    for at, line in enumerate(lines):
        ending = line[-2:] if line[-1] in REFRAINS and random.random() < 0.85 else line[-1:]
        if random.random() < 0.5 and all(word in known for word in ending):
            endings[at] = " ".join(ending)
    return endings


def song_sheets(
    song: Song, known: Collection[str], weights: dict[str, float], random: Random
) -> Iterator[str]:
    """Cut a song in different places each time, so that no two passes see the same sheets."""
    lines = [
        line for line in song.lines if sum(word not in known for word in line) <= len(line) // 5
    ]
    uses = Counter(word for line in lines for word in line)
    mood, era = mood_of(song.lines), era_of(song.year) if song.year else None
    while len(lines) >= 2:
        size = random.randint(3, 6)
        size += len(lines) == size + 1
        stanza, lines = lines[:size], lines[size:]
        words = [word for line in stanza for word in line]
        odds = [weights.get(word, 0.0) * math.sqrt(uses[word]) + 1e-9 for word in words]
        topic = random.choices(words, odds, k=random.choice((0, 1, 1, 1, 2, 2, 3)))
        header = write_header(
            SONG,
            era if random.random() < 0.6 else None,
            mood if random.random() < 0.7 else None,
            list(dict.fromkeys(topic)),
        )
        yield write_sheet(header, list(map(" ".join, stanza)), announce(stanza, known, random))
