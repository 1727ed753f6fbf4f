"""Two listeners for benchmarks/performing.py. They are given sound and words, never the plan."""

import re
from difflib import SequenceMatcher

import numpy as np
import torch
from scipy.ndimage import gaussian_filter1d
from scipy.signal import butter, resample_poly, sosfiltfilt
from transformers import (
    AutoProcessor,
    Wav2Vec2ForCTC,
    WhisperForConditionalGeneration,
)

from rapback.engine.audio import RATE
from rapback.engine.sound.english import numerals
from rapback.engine.sound.english.words import find_words

HEARD_AT = 16_000
ALIGNER = "facebook/wav2vec2-base-960h"
_LETTER_FRAME = 0.02
_BEFORE_LETTER, _AFTER_LETTER = 0.11, 0.05
"""Where a vowel's rise is sought. The aligner marks a letter once it has heard some of it."""


def spoken_words(text: str) -> list[str]:
    """Spell out numbers, and drop case, hyphens, apostrophes and punctuation."""
    keys = [word.key for word in find_words(text)]
    words = (numerals.say(key) if re.fullmatch(numerals.NUMERAL, key) else [key] for key in keys)
    return [re.sub("[^a-z0-9]", "", word) for some in words for word in some]


def recovered(said: str, heard: str) -> tuple[int, int]:
    """Count the words that were heard exactly and in order, and the words in all."""
    words = spoken_words(said)
    blocks = SequenceMatcher(None, words, spoken_words(heard), autojunk=False).get_matching_blocks()
    return sum(block.size for block in blocks), len(words)


class Transcriber:
    def __init__(self, name: str) -> None:
        self._processor = AutoProcessor.from_pretrained(name)
        self._model = WhisperForConditionalGeneration.from_pretrained(name).eval()

    def __call__(self, sound: np.ndarray) -> str:
        """Hear up to 30 seconds, greedily and with no prompt."""
        heard = self._processor(
            resample_poly(sound, HEARD_AT, RATE), sampling_rate=HEARD_AT, return_tensors="pt"
        )
        ids = self._model.generate(heard.input_features, language="en", max_new_tokens=200)
        return self._processor.batch_decode(ids, skip_special_tokens=True)[0]


class VowelFinder:
    def __init__(self) -> None:
        self._processor = AutoProcessor.from_pretrained(ALIGNER)
        self._model = Wav2Vec2ForCTC.from_pretrained(ALIGNER).eval()

    def __call__(self, voice: np.ndarray, words: list[tuple[str, str]]) -> np.ndarray:
        """Time each stressed vowel, given each word's spelling and stresses.

        It is NaN in a word whose spelling doesn't show where its syllables are.
        """
        sound = resample_poly(voice, HEARD_AT, RATE)
        letters, marks = "", []
        for word, stress in words:
            spelled = "|".join(spoken_words(word)).upper()
            spelled = re.sub(r"\d", "", spelled)
            vowels = _vowel_letters(spelled, len(stress))
            marks += [
                len(letters) + vowels[at] if vowels else None
                for at, beat in enumerate(stress)
                if beat == "1"
            ]
            letters += spelled + "|"
        times, rise = self._align(sound, letters), _rise(sound)
        found = np.full(len(marks), np.nan)
        for at, mark in enumerate(marks):
            if mark is not None:
                start = max(0, round((times[mark] - _BEFORE_LETTER) * 1000))
                end = round((times[mark] + _AFTER_LETTER) * 1000)
                found[at] = (start + rise[start:end].argmax()) / 1000
        return found

    def _align(self, sound: np.ndarray, letters: str) -> np.ndarray:
        """Give the time of each letter on the likeliest CTC path that spells them all."""
        heard = self._processor(sound, sampling_rate=HEARD_AT, return_tensors="pt").input_values
        with torch.no_grad():
            scores = self._model(heard).logits[0].log_softmax(-1).numpy()
        states = np.zeros(2 * len(letters) + 1, int)
        states[1::2] = self._processor.tokenizer.convert_tokens_to_ids(list(letters))
        no_skip = np.where(states != np.roll(states, 2), 0, -np.inf)
        best, moves = np.r_[0, np.full(len(states) - 1, -np.inf)], []
        for row in scores:
            padded = np.r_[-np.inf, -np.inf, best]
            ways = np.stack([best, padded[1:-1], padded[:-2] + no_skip])
            moves.append(ways.argmax(0))
            best = ways.max(0) + row[states]
        state, times = len(states) - 2 + best[-2:].argmax(), np.zeros(len(states))
        for frame in reversed(range(len(moves))):
            times[state] = frame * _LETTER_FRAME
            state -= moves[frame][state]
        return times[1::2]


def _vowel_letters(spelled: str, syllables: int) -> list[int]:
    starts = [found.start() for found in re.finditer(r"(?:(?<!Q)U|[AEIO]|\BY)[AEIOUY]*", spelled)]
    if len(starts) == syllables + 1 and re.search("E[SD]?$", spelled):
        starts.pop()
    return starts if len(starts) == syllables else []


def _rise(sound: np.ndarray) -> np.ndarray:
    """Give how fast the band of the vowels' formants grows louder, each millisecond."""
    band = sosfiltfilt(butter(4, (300, 2500), "bandpass", fs=HEARD_AT, output="sos"), sound)
    size = HEARD_AT // 1000
    power = (band[: len(band) // size * size] ** 2).reshape(-1, size).mean(1)
    return np.gradient(gaussian_filter1d(power, 8) ** 0.3)
