"""Teach the judge what a line looks like, from real lines and heaps made of their words."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, pairwise
from pathlib import Path
from random import Random

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional

from rapback.engine.judging.judge_sense import EDGE, UNKNOWN, WINDOW, numbered, signs
from rapback.engine.sound.english.language import english
from rapback.engine.sound.hindi.language import key_of
from rapback.engine.training.hindi_corpus import parse_song, read_texts
from rapback.engine.training.hindi_couplets import read_couplets
from rapback.engine.training.verses import read_verses

Words = Sequence[str]

_WIDTH, _HIDDEN, _BATCH, _PASSES = 32, 96, 256, 5
_SMALL_WORDS = 60
"""So many of the commonest words hold a line together, and a cheat strews them through a list."""
_FORGOTTEN = 0.1
"""The share of words shown by their endings alone, as slang and names will be."""


def is_held_out(line: str) -> bool:
    """Keep a tenth of the verses, by their first lines, for the benchmark."""
    return zlib.crc32(line.encode()) % 10 == 0


def english_lines(folder: Path) -> list[Words]:
    verses = (verse for verse in read_verses(folder) if not is_held_out(verse.lines[0]))
    texts = chain.from_iterable((*v.lines, *[v.prompt] * (v.kind == "replies")) for v in verses)
    return [keys for text in texts if (keys := [word.key for word in english().words(text)])]


def hindi_lines(folder: Path) -> list[Words]:
    songs = (parse_song(*song) for song in list(read_texts(folder).items())[::5])
    sung = dict.fromkeys(tuple(map(key_of, line)) for song in songs for line in song.lines)
    plain = [c.lines for c in read_couplets() if not is_held_out(" ".join(c.lines[0]))]
    return [*sung, *list(chain.from_iterable(plain)) * 2]


class _Forger:
    """Makes what a cheat might type in a line's place."""

    def __init__(self, lines: Sequence[Words], random: Random) -> None:
        self._random = random
        counts = Counter(chain.from_iterable(lines))
        small = dict(counts.most_common(_SMALL_WORDS))
        self._small = [word for line in lines for word in line if word in small]
        self._large = [word for line in lines for word in line if word not in small]
        self._kinds = [word for word in counts if word not in small]
        self._by_end = defaultdict(list)
        for word in self._kinds:
            self._by_end[word[-2:]].append(word)

    def __call__(self, line: Words) -> Words:
        random, size = self._random, len(line)
        alike = self._by_end[random.choice(self._large)[-2:]]
        heap = random.choices(random.choice([self._large, self._kinds, alike]), k=size)
        glue = random.choices(self._small, k=size)
        match random.randrange(8):
            case 0 | 1 | 2:
                return random.sample(line, size)
            case 3:
                return [random.choice(pair) for pair in zip(heap, glue, strict=True)]
            case 4:
                return list(chain.from_iterable(zip(glue, heap, strict=True)))[-size:]
            case 5:
                return [*line[: size // 3], *heap[size // 3 :]]
            case 6:
                return line[::-1]
        return heap


class _Network(nn.Module):
    def __init__(self, count: int) -> None:
        super().__init__()
        self.signs = nn.Embedding(count, _WIDTH)
        nn.init.normal_(self.signs.weight, std=0.05)
        self.read, self.weigh = nn.Linear(_WIDTH * WINDOW, _HIDDEN), nn.Linear(_HIDDEN, 1)

    def forward(self, ids: Tensor) -> Tensor:
        """Take [lines, words with edges, 3], and give each line's log odds."""
        windows = self.signs(ids).sum(2).unfold(1, WINDOW, 1).flatten(2)
        return self.weigh(self.read(windows).relu().mean(1))[:, 0]


def train(lines: Sequence[Words], path: Path) -> None:
    random = Random(0)
    torch.manual_seed(0)
    keys = Counter(chain.from_iterable(lines))
    counts = Counter(chain.from_iterable(map(signs, keys.elements())))
    names = ["<unknown>", "<edge>", *(sign for sign, count in counts.items() if count >= 4)]
    numbers = {name: at for at, name in enumerate(names)}
    rows = {key: at for at, key in enumerate(keys, 1)}
    table = torch.tensor([[EDGE] * 3, *(numbered(key, numbers) for key in keys)])
    forge, network, edge = _Forger(lines, random), _Network(len(names)), [0] * (WINDOW // 2)
    # People also break lines in mid-sentence, and run two together.
    joined = [[*one[random.randrange(len(one)) :], *two] for one, two in pairwise(lines)][::8]
    cut = [line[: -random.randint(1, 3)] for line in lines[::8]]
    by_size = defaultdict(list)
    for line in chain(lines, joined, cut):
        if len(line) > 2:
            by_size[len(line)].append(line)
    half = _BATCH // 2
    batches = [
        group[at : at + half]
        for _ in range(_PASSES)
        for group in (random.sample(each, len(each)) for each in by_size.values())
        for at in range(0, len(group), half)
    ]
    random.shuffle(batches)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1e-2, len(batches), pct_start=0.1)
    for real in batches:
        both = [*real, *map(forge, real)]
        ids = table[np.array([[*edge, *map(rows.get, line), *edge] for line in both])]
        words = ids[..., 0]
        words[(torch.rand(words.shape) < _FORGOTTEN) & (words != EDGE)] = UNKNOWN
        truth = (torch.arange(len(both)) < len(real)).float()
        loss = functional.binary_cross_entropy_with_logits(network(ids), truth, reduction="sum")
        optimiser.zero_grad()
        (loss / _BATCH).backward()
        optimiser.step()
        schedule.step()
    weights = {name: weight.half() for name, weight in network.state_dict().items()}
    save_file(weights, path, {"signs": " ".join(names)})
