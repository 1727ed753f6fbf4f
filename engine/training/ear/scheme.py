"""Train the network that decides whether two lines that nearly rhyme share a letter."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import nn

from rapback.engine.hearing.bars import Bar
from rapback.engine.hearing.scheme import Stanza
from rapback.engine.sound.english.language import english
from rapback.engine.sound.english.pronounce import is_known
from rapback.engine.training.ear.corpora import Row

# Rap's labels are pairs, so stanzas are made of them, this many of each scheme.
_RAPS = {
    "AA": 1500, "AB": 4000, "AABB": 1500, "ABAB": 400, "ABCB": 400, "ABCD": 600, "AABC": 150,
    "ABCC": 150, "AAB": 100, "ABC": 150, "AABBCC": 200, "AABBCCDD": 300, "ABCDEFGH": 150,
    "AABBCCDDEEFF": 100, "ABCDEFGHIJKL": 50,
}  # fmt: skip
# The older poets seldom left a line unrhymed, as ballads and free verse do.
_BALLADS = {
    "ABCB": 2500, "ABAB": 700, "ABCBDB": 100, "ABCBDD": 200, "ABCCB": 500, "ABCBDEFE": 400,
    "AABA": 100, "ABCA": 200, "ABBC": 100, "ABCCCB": 300, "ABCD": 200, "ABCDEFGH": 100,
    "ABBAABBACDECDE": 150, "ABABCDCDEFGEFG": 150,
}  # fmt: skip


def _made_up(
    schemes: Mapping[str, int], families: Sequence[Sequence[str]], shuffler: random.Random
) -> Iterator[Row]:
    """Fill each scheme with lines that people rhymed with each other."""
    at_least = {size: [each for each in families if len(each) >= size] for size in range(1, 5)}
    for scheme, count in schemes.items():
        for _ in range(count):
            lines = {
                letter: shuffler.sample(shuffler.choice(at_least[size]), size)
                for letter, size in Counter(scheme).items()
            }
            yield {"lines": [lines[letter].pop() for letter in scheme], "scheme": scheme}


def _families(stanzas: Sequence[Row]) -> list[list[str]]:
    return [
        [line for line, its in zip(row["lines"], row["scheme"], strict=True) if its == letter]
        for row in stanzas
        for letter in dict.fromkeys(row["scheme"])
    ]


@cache
def _bar(line: str) -> Bar | None:
    """Sound out only the end of a line, which is all that the scheme depends on."""
    if not (words := english().words(line)):
        return None
    words = [word for word in words[-4:-1] if is_known(word.key)] + words[-1:]
    keys = [word.key for word in words]
    sounds = [next(iter(ways.values())) for ways in english().ways(keys)]
    return Bar(line, words, keys, sounds, len(words) - 1)


def _cases(row: Row, shuffler: random.Random) -> Iterator[tuple[list[float], bool]]:
    """Give the links that are open at first, and again as the right ones are joined."""
    bars = [replace(bar, sounds=bar.sounds.copy()) for bar in map(_bar, row["lines"]) if bar]
    scheme = row["scheme"]
    if len(bars) != len(scheme):
        return
    stanza = Stanza(bars, english())
    for _ in range(2):
        links, traits = stanza.open_links()
        labels = [scheme[one] == scheme[other] for one, other in links]
        yield from zip(traits, labels, strict=True)
        right = [link for link, label in zip(links, labels, strict=True) if label]
        if not right:
            return
        for link in shuffler.sample(right, (len(right) + 1) // 2):
            stanza.groups.join(*link)


def train(rap: Sequence[Row], stanzas: Sequence[Row], path: Path) -> None:
    torch.manual_seed(0)
    shuffler = random.Random(0)
    recent = [row for row in stanzas if row["period"] == "1750-1850" and len(row["lines"]) > 2]
    bars = [[f"{shuffler.choice(rap)['a']} {row[side]}" for side in "ab"] for row in rap]
    rows = [
        *recent,
        *_made_up(_RAPS, bars, shuffler),
        *_made_up(_BALLADS, _families(recent), shuffler),
    ]
    cases = [case for row in rows for case in _cases(row, shuffler)]
    traits = torch.tensor([each for each, _ in cases], dtype=torch.float)
    labels = torch.tensor([label for _, label in cases], dtype=torch.float)

    model = nn.Sequential(nn.Linear(traits.shape[1], 32), nn.ReLU(), nn.Linear(32, 1))
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.02, 3000)
    for batch in torch.randint(len(cases), (3000, 256)):
        optimiser.zero_grad()
        scores = model(traits[batch])[:, 0]
        nn.functional.binary_cross_entropy_with_logits(scores, labels[batch]).backward()
        optimiser.step()
        schedule.step()
    save_file(model.state_dict(), path)
