"""Guess a word's phones from its letters, with the small model in checkpoints/pronunciation."""

import json
from functools import cache
from pathlib import Path

import numpy as np
from safetensors import safe_open

from rapback.checkpoints import CHECKPOINTS
from rapback.engine.sound.english.dictionary import Phones, is_vowel

LETTERS = "'abcdefghijklmnopqrstuvwxyz"
MODEL = CHECKPOINTS / "pronunciation" / "model.safetensors"
_BEAM = 3

State = tuple[np.ndarray, np.ndarray]


class Guesser:
    """The network of `training.ear.pronunciation`, in numpy, so that hearing needs no torch."""

    def __init__(self, path: Path) -> None:
        with safe_open(path, "numpy") as file:
            self._sounds: list[str] = json.loads(file.metadata()["sounds"])
            names = file.keys()
            self._weights = {name: file.get_tensor(name).astype(np.float32) for name in names}

    def guess(self, word: str) -> Phones:
        """Pronounce a word made of `LETTERS`, with one main stress if it has a vowel."""
        weights = self._weights
        read = weights["letters.weight"][[LETTERS.index(letter) for letter in reversed(word)]]
        for layer in ("l0", "l1"):
            backward = self._sweep(read[::-1], f"{layer}_reverse")[::-1]
            read = np.hstack([self._sweep(read, layer), backward])
        guesses = [
            " ".join(self._sounds[sound] for sound in reversed(path)) for path in self._speak(read)
        ]
        phones = next((said for said in guesses if said.count("1") == 1), guesses[0]).split()
        if vowels := [at for at, phone in enumerate(phones) if is_vowel(phone)]:
            main = max(reversed(vowels), key=lambda at: "021".index(phones[at][-1]))
            phones = [phone.replace("1", "2") for phone in phones]
            phones[main] = phones[main][:-1] + "1"
        return tuple(phones)

    def _sweep(self, inputs: np.ndarray, layer: str) -> np.ndarray:
        recurrent = self._weights[f"reader.weight_hh_{layer}"]
        state = (np.zeros(recurrent.shape[1], np.float32),) * 2
        outputs = []
        gates = inputs @ self._weights[f"reader.weight_ih_{layer}"].T + self._bias("reader", layer)
        for gate in gates:
            state = _step(gate, recurrent, state)
            outputs.append(state[0])
        return np.stack(outputs)

    def _speak(self, read: np.ndarray) -> list[list[int]]:
        """Search for the likeliest sounds, a letter at a time, best first."""
        weights, width = self._weights, read.shape[1]
        inward, choice = weights["speaker.weight_ih_l0"], weights["choice.weight"]
        recurrent = weights["speaker.weight_hh_l0"]
        gates = read @ inward[:, :width].T + self._bias("speaker", "l0")
        leanings = read @ choice[:, :width].T + weights["choice.bias"]
        state = (np.zeros((1, recurrent.shape[1]), np.float32),) * 2
        paths: list[list[int]] = [[]]
        totals, last = np.zeros(1), np.array([-1])
        for gate, leaning in zip(gates, leanings, strict=True):
            said = weights["sounds.weight"][last + 1] @ inward[:, width:].T
            state = _step(gate + said, recurrent, state)
            scores = leaning + state[0] @ choice[:, width:].T  # [path, sound]
            scores += totals[:, None] - np.log(np.exp(scores).sum(1, keepdims=True))
            rows, last = np.divmod(np.argsort(-scores, axis=None)[:_BEAM], scores.shape[1])
            paths = [[*paths[row], sound] for row, sound in zip(rows, last, strict=True)]
            totals, state = scores[rows, last], (state[0][rows], state[1][rows])
        return paths

    def _bias(self, part: str, layer: str) -> np.ndarray:
        return self._weights[f"{part}.bias_ih_{layer}"] + self._weights[f"{part}.bias_hh_{layer}"]


def _step(gates: np.ndarray, recurrent: np.ndarray, state: State) -> State:
    """Advance an LSTM by one letter."""
    hidden, cell = state
    size = hidden.shape[-1]
    gates = gates + hidden @ recurrent.T
    opened = 0.5 + 0.5 * np.tanh(0.5 * gates)
    fresh = np.tanh(gates[..., 2 * size : 3 * size])
    cell = opened[..., size : 2 * size] * cell + opened[..., :size] * fresh
    return opened[..., 3 * size :] * np.tanh(cell), cell


@cache
def guesser() -> Guesser:
    return Guesser(MODEL)
