"""GROVER (Haupt et al.): a recurrent network whose words are kept only if they fit the stresses."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor
from wordfreq import top_n_list, word_frequency

from rapback.engine.corpus.lyrics import Lyrics, Words
from rapback.engine.recipes import Job, Stored, Trained
from rapback.engine.recipes.drawing import DrawnVoice, Slot
from rapback.engine.recipes.networks import WEIGHTS, Gru, hold_out, windows_of
from rapback.engine.recipes.words import BREAK, Tokens, Vocabulary
from rapback.engine.sound.english.language import english
from rapback.engine.voices.folder import LINES
from rapback.engine.writing.copies import save_lines
from rapback.engine.writing.english import ENGLISH, read_words
from rapback.engine.writing.lexicon import Lexicon, Mask

CHUNK, CHUNKS, PRIMING = 10, 1000, 10
"""A step learns ten words. The lyrics get so many steps, and general text ten times as many."""
RATE = 0.005
_VOCABULARY = 30_000
_COMMON_WORDS = 5000
_SYLLABLES = 10
_DRAWS = 20


def train(job: Job) -> Trained:
    options = job.options
    if not options.prime:
        job.report("With no --prime, it is primed on common words in no order.")
    words, general, own = encode(job.lyrics, options.prime, options.vocabulary)
    torch.manual_seed(0)
    network = Gru(len(words), options.attention).to(job.device)
    loss = learn(network, general, own, options.chunks or CHUNKS, job.work, job.report)
    network.save(job.out)
    words.save(job.out)
    heard = job.lyrics.heard | (options.prime.heard if options.prime else set())
    save_lines(heard, job.out / LINES)
    return Trained("grover-attention" if options.attention else "grover", loss)


def encode(
    lyrics: Lyrics, prime: Lyrics | None, most: int | None = None
) -> tuple[Vocabulary, Tokens, Tokens]:
    own = [line.words for line in lyrics.lines]
    general = [line.words for line in prime.lines] if prime else _common_words()
    words = Vocabulary.of([*own, *general], most or _VOCABULARY)
    return words, words.encode(general), words.encode(own)


def _common_words() -> list[Words]:
    words, chance = top_n_list("en", _COMMON_WORDS), Random(0)
    shares = np.cumsum([word_frequency(word, "en") for word in words]).tolist()
    lines = (chance.choices(words, cum_weights=shares, k=CHUNK) for _ in range(PRIMING * CHUNKS))
    return list(map(tuple, lines))


def learn(
    network: Gru,
    general: Tokens,
    own: Tokens,
    chunks: int,
    work: Path | None,
    report: Callable[[str], None],
) -> float | None:
    """Prime on general text, then learn the lyrics at twice the rate."""
    learnt, held = hold_out(own)
    validation = windows_of(held, CHUNK, CHUNK).split(1)
    for stage, tokens, steps, rate in (
        ("priming", torch.from_numpy(general), PRIMING * chunks, RATE),
        ("lyrics", learnt, chunks, 2 * RATE),
    ):
        report(f"Stage: {stage}")
        adam = torch.optim.Adam(network.parameters(), rate, fused=True)
        checkpoint = work / f"{stage}.safetensors" if work else None
        # Adam's memory of a rare word fades into numbers so small that some processors crawl.
        torch.set_flush_denormal(True)
        try:
            loss = network.fit(_chunks(tokens, steps), validation, adam, checkpoint, report)
        finally:
            torch.set_flush_denormal(False)
    return loss


def _chunks(tokens: Tensor, count: int) -> Sequence[Tensor]:
    windows = windows_of(tokens, CHUNK, 1)
    return windows[torch.randint(len(windows), (count,))].split(1)


def read_network(folder: Path) -> tuple[Vocabulary, Gru]:
    words, weights = Vocabulary.load(folder), load_file(folder / WEIGHTS)
    network = Gru(len(words), attention="attention.weight" in weights)
    network.load_state_dict(weights)
    return words, network


def fits(stress: str, slots: str) -> bool:
    """The paper's strict reading: no word bends, and a lesser stress is a stress.

    >>> fits("12", "11"), fits("12", "10"), fits("1", "0"), fits("10", "xx1")
    (True, False, False, True)
    """
    marks = zip(stress.replace("2", "1"), slots, strict=False)
    return len(stress) <= len(slots) and all(slot in ("x", mark) for mark, slot in marks)


class StrictLexicon(Lexicon):
    def scanning(self, pattern: str, at: int | None = None) -> Mask:
        starts = (-len(stress) if at is None else at for stress in self._stress_ids)
        found = map(fits, self._stress_ids, (pattern[start:] for start in starts))
        return np.fromiter(found, bool)[self._stresses] & self.steady


class GroverVoice(DrawnVoice):
    lexicon_kind = StrictLexicon

    def __init__(self, stored: Stored) -> None:
        words, self.network = read_network(stored.folder)
        # Only words that the default voice may end a line with are safe to rhyme on.
        enders = {word.lower() for word, ends in read_words(ENGLISH / "words.tsv").items() if ends}
        sayable = filter(_is_sayable, words.words)
        super().__init__(stored, words, {word: float(word in enders) for word in sayable})

    def lines(self, slot: Slot) -> Iterator[str]:
        form, lexicon = slot.form, self.lexicon
        length = min(slot.lengths, key=lambda count: abs(count - (form.length or _SYLLABLES)))
        pattern = form.meter.pattern or "x" * length
        usable = self._usable(pattern, slot)
        context = self.words.encode(line.keys for line in slot.before).tolist()
        for _ in range(_DRAWS):
            written, at = list[int](), 0
            while at < len(pattern):
                # Masking draws as the paper's rejection does, without the wait.
                odds = self.network.odds(context + written)[lexicon.first_tokens]
                if (word := slot.pick(odds * usable[at])) is None:
                    return
                written.append(int(lexicon.first_tokens[word]))
                at += lexicon.syllables[word]
            yield spell(written, self.words)

    def _usable(self, pattern: str, slot: Slot) -> list[Mask]:
        """For each syllable, mask the words that may start there and leave a way to end."""
        usable: list[Mask] = []
        can_end = np.zeros(len(pattern) + 1, bool)
        for at in reversed(range(len(pattern))):
            after = (at + self.lexicon.syllables).clip(max=len(pattern))
            leads = np.where(after == len(pattern), slot.goals[0].words, can_end[after])
            usable.append(slot.allowed & self.lexicon.scanning(pattern, at) & leads)
            can_end[at] = usable[-1].any()
        return usable[::-1]


def spell(tokens: Sequence[int], words: Vocabulary) -> str:
    spelt = (words.words[token] for token in tokens)
    return " ".join(word.capitalize() if word.split("'")[0] == "i" else word for word in spelt)


def unconstrained(network: Gru, count: int, seed: int) -> list[list[int]]:
    """The paper's baseline: lines from the same network, with no form and no screen."""
    chance, written = np.random.default_rng(seed), [BREAK]
    lines: list[list[int]] = [[]]
    while len(lines) <= count:
        odds = network.odds(written)
        odds[BREAK] *= bool(lines[-1])
        written.append(token := int(chance.choice(len(odds), p=odds / odds.sum())))
        if token != BREAK:
            lines[-1].append(token)
        if token == BREAK or len(lines[-1]) == network.context:
            lines.append([])
    return lines[:count]


def _is_sayable(word: str) -> bool:
    is_a_word = word.replace("'", "").isalpha() and (len(word) > 1 or word in ("a", "i"))
    return is_a_word and english().in_dictionary(word)


def load(stored: Stored) -> GroverVoice:
    return GroverVoice(stored)
