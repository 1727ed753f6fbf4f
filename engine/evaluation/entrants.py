"""The writers in a comparison: voices, texts, and GROVER's baselines, which keep no form."""

import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from rapback.engine.corpus.files import read_songs
from rapback.engine.corpus.lyrics import Lyrics, language_of, stanzas_of, without_asides, words_of
from rapback.engine.evaluation.comparison import Entrant
from rapback.engine.schemas.base import LanguageCode
from rapback.engine.schemas.errors import BadRequestError, ImpossibleError
from rapback.engine.schemas.verses import Verse, VerseRequest
from rapback.engine.voices.folder import is_voice, read_manifest

MAX_TEXT_LINES, MAX_LINE = 20_000, 500


def voice(
    name: str, requests: Sequence[VerseRequest], ask: Callable[[VerseRequest], Verse]
) -> Entrant:
    entrant = Entrant(name)
    for request in requests:
        began = time.perf_counter()
        try:
            verse = ask(request.model_copy(update={"voice": name}))
        except ImpossibleError as error:
            entrant.failures.append(str(error))
            continue
        entrant.seconds.append(time.perf_counter() - began)
        entrant.verses.append([line.text for line in verse.lines])
        entrant.language = verse.language
    return entrant


def texts(
    paths: Sequence[Path], size: int, language: LanguageCode | None, column: str | None
) -> list[Entrant]:
    found = [_text(path, size, language, column) for path in paths]
    if len({path.name for path in paths}) == len(paths):
        for entrant, path in zip(found, paths, strict=True):
            entrant.name = path.name or entrant.name
    return found


def _text(path: Path, size: int, language: LanguageCode | None, column: str | None) -> Entrant:
    """Cut each stanza into verses of the scheme's size. What is left over is a shorter verse."""
    songs = read_songs(path, column)
    entrant = Entrant(str(path), language or language_of(songs))
    for stanza in (stanza for song in songs for stanza in stanzas_of(song)):
        lines = [line for line in map(without_asides, stanza) if words_of(line, entrant.language)]
        if long := next((line for line in lines if len(line) > MAX_LINE), None):
            raise BadRequestError(
                f"{path}: the line that starts {long[:30]!r} has over {MAX_LINE} characters. "
                "Put each line of verse on a row of its own."
            )
        entrant.verses += (lines[at : at + size] for at in range(0, len(lines), size))
    if not 0 < (count := sum(map(len, entrant.verses))) <= MAX_TEXT_LINES:
        raise BadRequestError(f"A text has 1 to {MAX_TEXT_LINES:,} lines; {path} has {count:,}.")
    return entrant


def markov(corpus: Lyrics, size: int, seeds: range) -> Entrant:
    """markovify with its usual settings, and a line as its sentence."""
    import markovify

    sentences = [list(line.words) for line in corpus.lines]
    chain = markovify.NewlineText(None, parsed_sentences=sentences)

    def write(seed: int) -> list[str]:
        random.seed(seed)  # It has no generator of its own.
        # A small corpus may have no line that passes markovify's test of being new.
        return [
            chain.make_sentence(tries=100) or chain.make_sentence(test_output=False)
            for _ in range(size)
        ]

    return _timed(Entrant("markovify", corpus.language), write, seeds)


def unconstrained(root: Path, name: str, size: int, seeds: range) -> Entrant:
    from rapback.engine.recipes import grover

    if not is_voice(root, name) or read_manifest(root / name).recipe != "grover":
        raise BadRequestError("--unconstrained takes a voice trained with --recipe grover.")
    words, network = grover.read_network(root / name)

    def write(seed: int) -> list[str]:
        return [grover.spell(line, words) for line in grover.unconstrained(network, size, seed)]

    return _timed(Entrant(f"{name}, unconstrained"), write, seeds)


def _timed(entrant: Entrant, write: Callable[[int], list[str]], seeds: range) -> Entrant:
    for seed in seeds:
        began = time.perf_counter()
        entrant.verses.append(write(seed))
        entrant.seconds.append(time.perf_counter() - began)
    return entrant
