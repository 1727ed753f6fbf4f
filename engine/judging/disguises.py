"""Seeing through the ways that people dress a word up: sh1t, f**k, b i t c h, fuuuck."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import regex
from anyascii import anyascii

from rapback.engine.sound.english.pronounce import is_known
from rapback.engine.sound.hindi.devanagari import NASAL, is_devanagari, romanise
from rapback.engine.sound.hindi.spelling import spellings

_LETTER = r"\p{L}\p{M}\p{N}\p{Cf}\p{Regional_Indicator}Ⓐ-ⓩ🄰-🆉"
_PIECE = regex.compile(rf"[{_LETTER}@$][{_LETTER}@$*#!'’]*+")
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3})(?=[^\s*])([^*\n]+)\1(?!\*)")
_UNSEEN = regex.compile(r"[\p{Cf}\p{Default_Ignorable_Code_Point}]")
_LOOK_ALIKES = str.maketrans("авсенікмортхуѕјαεικνορτυχ’", "abcehikmoptxysjaeikvoptux'")
_ANY = ("", *"abcdefghijklmnopqrstuvwxyz")
_READINGS: dict[str, Sequence[str]] = {
    **{"0": ("o", ""), "1": ("i", "l", ""), "2": ("",), "3": ("e", ""), "4": ("a", "")},
    **{"5": ("s", ""), "6": ("g", ""), "7": ("t", ""), "8": ("b", ""), "9": ("g", "")},
    **{"@": ("a", "u", ""), "$": ("s", ""), "!": ("i", ""), "'": ("",), "*": _ANY, "#": _ANY},
    **{"v": ("u",), "l": ("i",), "z": ("s",)},
}
_LONGEST_GAP = 3


@dataclass(frozen=True)
class Piece:
    """A run of letters, or of what may stand for them."""

    start: int
    end: int
    text: str
    """In lower-case ASCII, without a possessive."""
    is_possessive: bool
    is_plain: bool
    """Whether it is a known word or a number, and so means just what it spells."""
    gap: str
    """What stands between it and the piece before."""


def is_word(text: str) -> bool:
    return text in ("a", "i") or (len(text) > 1 and (is_known(text) or text in spellings()))


@lru_cache(maxsize=1 << 14)
def _fold(typed: str) -> tuple[str, bool]:
    text = _UNSEEN.sub("", typed).lower()
    if is_devanagari(text):
        return romanise(text).replace(NASAL, "n"), True
    text = re.sub("'s$", "", anyascii(text.translate(_LOOK_ALIKES)).lower())
    bare = text.replace("*", "")
    if len(bare) > 1 and is_word(bare) and "*" not in text.rstrip("*"):
        return bare, True
    return text, is_word(text) or bool(re.fullmatch(r"\d+s?", text))


def split(text: str) -> list[Piece]:
    # Bold and italic marks would pass for censored letters.
    text = _EMPHASIS.sub(lambda marked: marked[2].center(len(marked[0]), "\u200b"), text)
    pieces: list[Piece] = []
    for found in _PIECE.finditer(text):
        typed, start = found[0].rstrip("!'’"), found.start()
        folded, is_plain = _fold(typed)
        if folded:
            gap = text[pieces[-1].end : start] if pieces else ""
            owns = typed.lower().endswith(("'s", "’s"))
            pieces.append(Piece(start, start + len(typed), folded, owns, is_plain, gap))
    return pieces


class Spotter:
    """Finds terms by following all their prefixes at once, so cost is linear in the text."""

    def __init__(self, terms: Iterable[str]) -> None:
        self._terms = frozenset(terms)
        self._prefixes = {term[:end] for term in self._terms for end in range(len(term) + 1)}

    def across(
        self, pieces: Sequence[Piece], respelled: Mapping[str, str]
    ) -> Iterator[tuple[int, int, str]]:
        """Give the first and last piece of each term. A piece may also be read as `respelled`."""
        for first in range(len(pieces)):
            # Ordinary words in a row don't join up: "pen is", "go ok".
            sure, unsure = {""}, set[str]()
            for last in range(first, len(pieces)):
                piece = pieces[last]
                if last > first:
                    sure, unsure = self._over_gap(sure, unsure, pieces[last - 1], piece)
                other = respelled.get(piece.text)
                sure = self._read(sure, piece) | self._extended(sure, [other] if other else [])
                unsure = self._read(unsure, piece)
                yield from ((first, last, term) for term in sure & self._terms)
                if not (sure or unsure) or last - first > 40:
                    break

    def inside(self, piece: Piece) -> set[str]:
        """Give the terms that stand anywhere within a piece."""
        states: set[str] = set()
        found: set[str] = set()
        for at, letter in enumerate(piece.text):
            states = self._step(states if letter in "*#" else states | {""}, piece, at)
            found |= states & self._terms
        return found

    def _over_gap(
        self, sure: set[str], unsure: set[str], before: Piece, piece: Piece
    ) -> tuple[set[str], set[str]]:
        spaced = self._extended(sure, [" "])
        if len(piece.gap) > _LONGEST_GAP and " " in piece.gap:
            return spaced, set()
        is_tight = not any(map(str.isspace, piece.gap))
        if is_tight or not (before.is_plain and piece.is_plain):
            return spaced | sure | unsure, set()
        # Two letters of a spaced-out word may both be words, as in "a i".
        return spaced, sure | unsure

    def _read(self, states: set[str], piece: Piece) -> set[str]:
        if piece.is_plain:
            return self._extended(states, [piece.text])
        for at in range(len(piece.text)):
            if not (states := self._step(states, piece, at)):
                break
        return states

    def _step(self, states: set[str], piece: Piece, at: int) -> set[str]:
        letter = piece.text[at]
        if piece.is_plain:
            return self._extended(states, [letter])
        readings = [letter, *_READINGS.get(letter, ())]
        # A doubled p is never stretching: rappin is no typo.
        if at and piece.text[at - 1] == letter and (letter != "p" or "ppp" in piece.text):
            readings.append("")
        return self._extended(states, readings)

    def _extended(self, states: set[str], endings: Sequence[str]) -> set[str]:
        return {state + ending for state in states for ending in endings} & self._prefixes
