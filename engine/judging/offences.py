"""Finding listed words in a text, and telling them from innocent words that look alike."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from rapback.engine.judging.disguises import Piece, Spotter, is_word, split
from rapback.engine.judging.wordlist import english_roots, english_terms, hindi_terms, plural
from rapback.engine.sound.english.pronounce import is_known
from rapback.engine.sound.hindi.detection import hindiness, in_english, is_hindi
from rapback.engine.sound.hindi.outline import outline
from rapback.engine.sound.hindi.spelling import spellings

_COARSE = ("profanity", "slurs", "sexual")
# Where a censored word could be several, the earliest kind here counts.
_KINDS = ("innocent", *_COARSE, "mild", "identity", "harm", "grim", "labels", "colours")
_LONGEST_WORD = 40
_PEOPLE = re.compile(
    r"(people|ppl|person|folk|man|men|woman|women|guy|girl|boy|kid|child|children|dude|chick|lady"
    r"|ladies|rapper|friend|neighbou?r|driver|family|families|parent|mom|dad|wife|husband|race"
    r"|girlfriend|boyfriend|coworker|skin|accent|joke|stereotype|trash|scum|community|lives)s?"
)
_CALLING = re.compile(
    r"\b(you'?re|you are|are you|ur|u r|i'?m|i am|he is|she is|he|she|they'?re|they are|being"
    r"|(you|u) (sound|look|act|rap|are)( like)?|you|like|hate)"
    r"( (so|too|a|an|just|such|the|dirty|stupid|dumb|filthy|half))*$"
)


@dataclass(frozen=True)
class Offence:
    start: int
    end: int
    kind: str
    """`blocked`, or the name of the list that holds it."""


def find_offences(text: str, blocked: Sequence[str] = ()) -> list[Offence]:
    pieces = split(text)
    found = list(_listed(pieces, is_hindi(text)))
    spared = {
        at for first, last, kind in found if kind == "innocent" for at in range(first, last + 1)
    }
    kinds: dict[tuple[int, int], str] = {}
    for first, last, kind in sorted(found, key=lambda each: _KINDS.index(each[2])):
        if kind in ("labels", "colours"):
            if not _labels_people(pieces, last, kind):
                continue
            kind = "identity"
        if not spared.issuperset(range(first, last + 1)):
            kinds.setdefault((pieces[first].start, pieces[last].end), kind)
    offences = [Offence(*span, kind) for span, kind in kinds.items()]
    return offences + list(_blocked(text, pieces, tuple(blocked)))


@cache
def _english() -> dict[str, str]:
    return {term: kind for kind in reversed(_KINDS) for term in english_terms(kind)}


@cache
def _spotters() -> tuple[Spotter, Spotter, Spotter]:
    return Spotter(_english()), Spotter(english_roots(*_COARSE)), Spotter(hindi_terms())


def _listed(pieces: Sequence[Piece], in_hindi: bool) -> Iterator[tuple[int, int, str]]:
    english, roots, hindi = _spotters()
    # Each language spares its own words: sunni is "to listen", and a lode is a vein of ore.
    theirs = {p.text for p in pieces if (hindiness(p.text) > 0 if in_hindi else in_english(p.text))}
    for first, last, term in english.across(pieces, {}):
        kind = _english()[term]
        word = pieces[first].text
        is_hindi_word = in_hindi and (
            word in english_terms("homographs") or (word in theirs and word in spellings())
        )
        if kind == "innocent" and " " not in term and word != term:
            continue
        if first < last or kind == "innocent" or not is_hindi_word:
            yield first, last, kind
    for at, piece in enumerate(pieces):
        inner = roots.inside(piece) or _joined(piece)
        yield from ((at, at, _english()[term]) for term in inner)
    respelled = {piece.text: _listed_spelling(piece.text) for piece in pieces}
    for first, last, term in hindi.across(pieces, respelled):
        if in_hindi or first < last or pieces[first].text not in theirs:
            yield first, last, hindi_terms()[term]


def _joined(piece: Piece) -> set[str]:
    """Give the terms that an unknown word joins to a common one, as in assmonkey."""
    text = piece.text
    if piece.is_plain or len(text) > _LONGEST_WORD:
        return set()
    halves = [(text[:at], text[at:]) for at in range(3, len(text) - 2)]
    return {
        term
        for pair in halves
        for term, rest in (pair, pair[::-1])
        if term in english_terms(*_COARSE, "identity") and in_english(term)
        if (len(rest) > 3 or in_english(rest) > 5e-5) and in_english(rest) > 2e-6 and is_word(rest)
    }


def _hindi_key(word: str) -> tuple[str, bool]:
    # An outline merges ch with chh, which alone tells abuse from "holidays" and "let go".
    return outline(word), word.startswith("chh")


@cache
def _hindi_words() -> dict[tuple[str, bool], str]:
    return {_hindi_key(word): word for term in hindi_terms() for word in term.split()}


def _listed_spelling(word: str) -> str:
    """Give the Hindi list's own spelling of a word, unless this one is an innocent word's."""
    listed = _hindi_words().get(_hindi_key(word), "") if len(word) <= _LONGEST_WORD else ""
    is_innocent = spellings().familiar(word) != listed if word in spellings() else is_known(word)
    return "" if listed in hindi_terms() and is_innocent else listed


def _labels_people(pieces: Sequence[Piece], at: int, kind: str) -> bool:
    word, after = pieces[at].text, pieces[at + 1 : at + 2]
    following = after[0].text if after and after[0].gap in (" ", "-") else ""
    before = " ".join(piece.text for piece in pieces[max(0, at - 6) : at])
    is_plural = word.endswith("s") and word[:-1] in english_terms(kind)
    if _PEOPLE.fullmatch(following) or (is_plural and kind == "labels"):
        return True
    if following in ("are", "should") and (is_plural or before.endswith("the")):
        return kind == "labels" or word == "whites"
    called = _CALLING.search(before)
    # "I like Thai" is about food, and "like a Mexican" is not.
    return bool(called and not following and called[0] not in ("like", "hate", "you"))


@lru_cache(maxsize=64)
def _blocklist(blocked: tuple[str, ...]) -> tuple[Spotter, list[str]]:
    """Give a spotter of a server's words, and its entries that have no letters, such as emoji."""
    terms, symbols = set(), []
    for entry in blocked:
        if words := [piece.text for piece in split(entry)]:
            familiar = [spellings().familiar(word) or word for word in words]
            if any(map(in_english, words)) and not is_hindi(entry):
                familiar = words
            for term in (" ".join(words), "".join(words), " ".join(familiar)):
                terms |= {term, plural(term), f"{term}s"}
        elif entry.strip():
            symbols.append(entry.strip())
    return Spotter(terms), symbols


def _blocked(text: str, pieces: Sequence[Piece], blocked: tuple[str, ...]) -> Iterator[Offence]:
    if not blocked:
        return
    spotter, symbols = _blocklist(blocked)
    words = {piece.text for piece in pieces if len(piece.text) <= _LONGEST_WORD}
    respelled = {word: spellings().familiar(word) or "" for word in words if hindiness(word) >= 0}
    for first, last, _ in spotter.across(pieces, respelled):
        yield Offence(pieces[first].start, pieces[last].end, "blocked")
    for symbol in symbols:
        for found in re.finditer(re.escape(symbol), text):
            yield Offence(*found.span(), "blocked")
