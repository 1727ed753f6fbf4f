"""Read a folder of romanised songs, respelled and with the repeats taken out."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from rapback.engine.corpus.files import song_files
from rapback.engine.sound.hindi.fingerprint import fingerprint
from rapback.engine.sound.hindi.outline import INNER_A
from rapback.engine.sound.hindi.spelling import spellings

Words = tuple[str, ...]

FEWEST_WORDS, MOST_WORDS = 3, 13
_FILLER = re.compile(
    r"^(?:(?:o|haan|ha|hey|arre|haaye|oye|oho|aha|aaha|ah|h+m+|aa aa|ho ho|hai"
    r"|ho(?! (?:ga[iy]|ja|na |rah|sak|chuk|chal|agar)))\b ?)+"
    r"|(?: (?:o|o ho|ho ho|haan|ha|hey|haaye|oye|oho|aha|h+m+|aa aa))+$"
)
_STUTTER = re.compile(r"\b(\w+(?: \w+)+)(?: \1\b)+|\b(\w+)(?: \2\b){2,}")
_CONFUSED = (
    "main mein, hai hain, kaha kahan, kahi kahin, par paar, man maan, kam kaam, mar maar, "
    "gham ghoom, gham gum, reh raah"
)
_SURE = 6
_STEMS = "(?:ap|it|kit|sap|kar|lag|mujh|tujh|ham|tum|us|dekh|keh|kah|reh|rah|dhad)"
_SILENT_A = re.compile(rf"\b{_STEMS}a(?:n[aei]|t[aei]|ko|se|kan)a?\b")
_NO_SILENT_A = re.compile(rf"\b{_STEMS}(?:n[aei]|t[aei]|ko|se|kan)a?\b")
_PUNJABI = "da nu ve ni vich mainu tenu tainu naal vi sanu menu lagda lagdi kardi karda te assi"


@dataclass
class Song:
    name: str
    year: int | None
    lines: list[Words]
    """Each line once, in order."""
    heard: set[str] = field(default_factory=set)
    """Fingerprints of all its lines, as typed and as cleaned."""


def read_texts(folder: Path) -> dict[str, str]:
    """Give each song's text by its file's name, which may start with its year."""
    return {
        f"{path.name} in {path.parent.relative_to(folder)}": path.read_text(
            encoding="utf-8-sig", errors="replace"
        )
        for path in song_files(folder, [".txt"])
    }


def parse_song(name: str, text: str) -> Song:
    year = re.match(r"(?:19|20)\d\d\b", name)
    song = Song(name, int(year[0]) if year else None, [])
    cleaned = []
    scholarly = len(_SILENT_A.findall(text.lower())) > len(_NO_SILENT_A.findall(text.lower()))
    for row in dict.fromkeys(text.lower().splitlines()):
        typed = re.findall("[a-z]+", re.sub("['’]", "", row))
        line = " ".join(word for spelled in typed for word in _respell(spelled, scholarly))
        line = _FILLER.sub("", _STUTTER.sub(lambda run: run[1] or run[2], line)).strip()
        song.heard |= {fingerprint(typed), fingerprint(line.split())}
        if FEWEST_WORDS <= len(line.split()) <= MOST_WORDS:
            cleaned.append(f" {line} ")
    for line in dict.fromkeys(cleaned):
        # Singers repeat the start of a line, and transcripts run two lines together.
        whole = [other for other in cleaned if other != line and line in other]
        parts = [other for other in cleaned if other != line and other in line]
        is_part = any(len(other.split()) <= 9 for other in whole)
        if not is_part and not (parts and len(line.split()) > 9):
            song.lines.append(tuple(line.split()))
    return song


def _respell(word: str, scholarly: bool = False) -> list[str]:
    known = spellings()
    # A transcript that writes karata for karta means milna by milana.
    if scholarly and (found := INNER_A.search(word)) and found["a"] == "a":
        short = word[: found.start("a")] + word[found.end("a") :]
        if re.search("[tn][aei]+$", word) and known.share(short) > known.share(word) / 4:
            word = short
    if word in known:
        return [known.familiar(word) or word]
    # The Bollyrics files lost "la " from many lines: "jala dil" became "jadil".
    for cut in range(2, len(word) - 1):
        if word[:cut] + "la" in known and word[cut:] in known:
            return _respell(word[:cut] + "la") + _respell(word[cut:])
    return [word]


def without_repeats(songs: Iterable[Song]) -> list[Song]:
    """Keep the first release of each song, and the first use of each line, if they are Hindi."""
    kept = []
    seen: set[str] = set()
    for song in songs:
        fresh = {fingerprint(line): line for line in song.lines}
        lines = [line for mark, line in fresh.items() if mark not in seen]
        seen |= fresh.keys()
        if 2 * len(lines) > len(fresh) and _is_hindi(lines):
            kept.append(Song(song.name, song.year, lines, song.heard))
    return kept


def _is_hindi(lines: list[Words]) -> bool:
    uses = Counter(word for line in lines for word in line)
    punjabi = sum(uses[word] for word in _PUNJABI.split())
    known = sum(count for word, count in uses.items() if word in spellings())
    return punjabi < 0.04 * uses.total() and known > 0.65 * uses.total()


def settle_confusions(songs: list[Song]) -> None:
    """Choose between words that are often typed alike (main, mein) by the words beside them."""
    for pair in map(str.split, _CONFUSED.split(",")):
        clues: list[Counter[tuple[int, str]]] = [Counter(), Counter()]
        uses = [0, 0]
        # A transcript that has both spellings tells them apart, so it can teach the others.
        for song in songs:
            if set(pair) <= {word for line in song.lines for word in line}:
                for _, line, at in _places(song, pair):
                    clues[pair.index(line[at])].update(_neighbours(line, at))
                    uses[pair.index(line[at])] += 1
        prior = (uses[0] + 1) / (uses[1] + 1)
        for song in songs:
            for row, line, at in list(_places(song, pair)):
                odds = math.prod(
                    (clues[0][clue] + 2 * prior / (1 + prior))
                    / (clues[1][clue] + 2 / (1 + prior))
                    / prior
                    for clue in _neighbours(line, at)
                )
                if not 1 / _SURE < odds * prior < _SURE and not 1 / 3 < odds < 3:
                    now = song.lines[row]
                    song.lines[row] = (*now[:at], pair[odds < 1], *now[at + 1 :])
    for song in songs:
        song.heard |= set(map(fingerprint, song.lines))


def _places(song: Song, words: list[str]) -> Iterator[tuple[int, Words, int]]:
    for row, line in enumerate(song.lines):
        yield from ((row, line, at) for at, word in enumerate(line) if word in words)


def _neighbours(line: Words, at: int) -> list[tuple[int, str]]:
    return [(step, ("", *line, "")[at + 1 + step]) for step in (-1, 1)]
