"""llama.cpp as a peer, through its C interface. Sequences share their prompt in one cache."""

from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path

import llama_cpp as cpp
import numpy as np
import torch
from prompted import MOST_TOKENS, TEMPERATURE

_SEQUENCES, _SLOTS = 32, 4096


class LlamaCpp:
    def __init__(self, path: Path, flash: bool) -> None:
        cpp._logger.set_verbose(False)
        cpp.llama_backend_init()
        self._model = cpp.llama_model_load_from_file(bytes(path), cpp.llama_model_default_params())
        options = cpp.llama_context_default_params()
        options.n_ctx, options.n_seq_max, options.kv_unified = _SLOTS, _SEQUENCES, True
        options.n_threads = options.n_threads_batch = torch.get_num_threads()
        options.flash_attn_type = int(flash)
        self._context = cpp.llama_init_from_model(self._model, options)
        self._memory = cpp.llama_get_memory(self._context)
        self._vocabulary = cpp.llama_vocab_n_tokens(cpp.llama_model_get_vocab(self._model))
        self._batch = cpp.llama_batch_init(options.n_batch, 0, 1)
        self._prompt: list[int] = []
        self._chance = np.random.default_rng(0)

    def __del__(self) -> None:
        cpp.llama_free(self._context)
        cpp.llama_model_free(self._model)

    def read(self, prompt: list[int]) -> None:
        """Read what is new of a prompt, and let every sequence start from it."""
        pairs = zip(self._prompt, prompt[:-1], strict=False)
        known = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
        cpp.llama_memory_seq_keep(self._memory, 0)
        cpp.llama_memory_seq_rm(self._memory, 0, known, -1)
        rows = [(0, at, prompt[at]) for at in range(known, len(prompt))]
        self._prompt, self._logits = prompt, self._decode(rows, wanted=1).copy()
        for sequence in range(1, _SEQUENCES):
            cpp.llama_memory_seq_cp(self._memory, 0, sequence, -1, -1)

    def steps(self, prompt: list[int], columns: list[list[int]]) -> Iterator[object]:
        yield self.read(prompt)
        for position, tokens in enumerate(columns, len(prompt)):
            rows = [(sequence, position, token) for sequence, token in enumerate(tokens)]
            yield self._decode(rows, len(rows))

    def sample(self, count: int, is_done: Callable[[list[int]], bool]) -> list[list[int]]:
        samples: list[list[int]] = [[] for _ in range(count)]
        going, logits = list(range(count)), self._logits.repeat(count, 0)
        for position in range(len(self._prompt), len(self._prompt) + MOST_TOKENS):
            odds = torch.from_numpy(logits / TEMPERATURE).softmax(1).cumsum(1).numpy()
            for sequence, row in zip(going, odds, strict=True):
                samples[sequence].append(int(row.searchsorted(row[-1] * self._chance.random())))
            if not (going := [sequence for sequence in going if not is_done(samples[sequence])]):
                break
            logits = self._decode([(one, position, samples[one][-1]) for one in going], len(going))
        return samples

    def _decode(self, rows: Sequence[tuple[int, int, int]], wanted: int) -> np.ndarray:
        """Take each token's sequence, position and number. Give the last few tokens' logits."""
        batch = self._batch
        batch.n_tokens = len(rows)
        for at, (sequence, position, token) in enumerate(rows):
            batch.token[at], batch.pos[at], batch.seq_id[at][0] = token, position, sequence
            batch.n_seq_id[at], batch.logits[at] = 1, at >= len(rows) - wanted
        if failure := cpp.llama_decode(self._context, batch):
            raise RuntimeError(f"llama_decode gave {failure}")
        logits = cpp.llama_get_logits(self._context)
        return np.ctypeslib.as_array(logits, (wanted, self._vocabulary))
