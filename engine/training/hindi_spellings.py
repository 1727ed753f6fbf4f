"""Compile the table of familiar spellings from how the songs spell their words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from difflib import SequenceMatcher
from pathlib import Path

from wordfreq import word_frequency

from rapback.engine.sound.hindi.outline import INNER_A, outline
from rapback.engine.sound.hindi.spelling import TABLE, Spellings, read_rows
from rapback.engine.training.hindi_corpus import read_texts

REVIEWED = Path(__file__).with_name("hindi_reviewed.txt")
FEWEST_SONGS = 3


def save_spellings(songs: Path, out: Path) -> Path:
    rows = compile_spellings(read_texts(songs).values()).rows
    out.mkdir(parents=True, exist_ok=True)
    (out / TABLE.name).write_text("".join(" ".join(row) + "\n" for row in rows), "utf-8")
    return out / TABLE.name


def compile_spellings(texts: Iterable[str]) -> Spellings:
    songs = Counter(word for text in texts for word in set(re.findall("[a-z]+", text.lower())))
    families = {head: others for head, *others in read_rows(REVIEWED)}
    heads = {word: head for head, others in families.items() for word in (head, *others)}
    total, alike = songs.total(), defaultdict(list)
    for word in sorted(songs.keys() | heads.keys()):
        if word in heads or not _is_english(word, songs[word] / total):
            alike[outline(word)].append(word)

    for words in alike.values():
        for group in _split_by_inner_a(words, songs, heads):
            loose = [word for word in group if word not in heads]
            if reviewed := [word for word in group if word in heads]:
                for word in loose:
                    nearest = max(reviewed, key=lambda other: _likeness(word, other))
                    families[heads[nearest]].append(word)
            elif sum(songs[word] for word in group) >= FEWEST_SONGS:
                head = max(group, key=lambda word: songs[word] * _familiarity(word))
                families[head] = [word for word in group if word != head]

    def uses(head: str) -> int:
        return songs[head] + sum(songs[word] for word in families[head])

    return Spellings([head, *families[head]] for head in sorted(families, key=uses, reverse=True))


def _is_english(word: str, share: float) -> bool:
    """A Hindi word is far commoner in the songs than in English text."""
    in_english = word_frequency(word, "en")
    return not re.search("[aeiouy]", word) or (in_english > 1e-6 and share < 5 * in_english)


def _likeness(word: str, other: str) -> tuple[bool, float]:
    long_a = ("aa" in word.rstrip("a")) == ("aa" in other.rstrip("a"))
    return long_a, SequenceMatcher(None, word, other).ratio()


def _familiarity(word: str) -> float:
    """Favour what people type today over the scholarly style of the older transcripts."""
    scholarly = re.search(r"aa$|..ee$|uu|ii|a[ai]e|aae|aou|aoo|a.h?a.h?a[nt][aei]$|(.)\1\1", word)
    # Those who write these mean them; those who don't may only be in a hurry.
    care = sum(mark in word for mark in ("z", "aa", "chh", "oo", "ee", "ayi"))
    return (0.1 if scholarly else 1.0) * 2**care


def _split_by_inner_a(
    words: list[str], songs: Counter[str], heads: dict[str, str]
) -> list[list[str]]:
    """Keep milna (to meet) apart from milaana (to join); milana could be either."""
    silent = [word for word in words if not INNER_A.search(word)]
    long = [
        word
        for word in words
        if (found := INNER_A.search(word)) and (found["a"] == "aa" or heads.get(word) == word)
    ]
    as_silent, as_long = (
        sum(songs[word] + FEWEST_SONGS * (word in heads) for word in group)
        for group in (silent, long)
    )
    if min(as_silent, as_long) < 2:
        return [words]
    for word in sorted(set(words) - {*silent, *long}):
        # The style that writes a final aa also writes the silent a: milanaa is milna.
        (silent if word.endswith("aa") or as_silent > 5 * as_long else long).append(word)
    return [silent, long]
