"""Learn the weights of `sound.english.rhyme` from pairs that rappers and poets rhymed."""

import json
import math
import random
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

import torch
from torch.nn import functional

from rapback.engine.sound.english import rhyme
from rapback.engine.sound.english.language import english
from rapback.engine.sound.english.pronounce import is_known
from rapback.engine.sound.language import HEARD_AS_RHYME
from rapback.engine.training.ear.corpora import Row

BY_CHANCE = 0.11
"""The share of unrelated endings that reach `HEARD_AS_RHYME` without being perfect."""
_SPREAD = 0.5
"""Keeps slant rhymes apart on the scale from 0 to 1, rather than all near its top."""
Pair = tuple[str, str]


def _ending(text: str) -> str:
    """Give the phones that end a line, or nothing if they would be a guess."""
    keys = [word.key for word in english().words(text)][-rhyme.TAIL :]
    if not keys or not is_known(keys[-1]):
        return ""
    keys = [key for key in keys if is_known(key)]
    return english().ending(keys, [english().sounds(key)[0] for key in keys]).phones


def _poets_pairs(stanzas: Sequence[Row]) -> list[Pair]:
    pairs = []
    for stanza in stanzas:
        ends = zip(stanza["scheme"], map(_ending, stanza["lines"]), strict=True)
        pairs += [(a, b) for (one, a), (other, b) in combinations(ends, 2) if one == other]
    return pairs


def _rappers_pairs(rows: Sequence[Row], shuffler: random.Random) -> list[Pair]:
    """Take each pair bare, and again after other words, as it would stand in a line."""
    lead_ins = [row["a"] for row in rows] + ["the", "a", "my", "in the", "to"] * (len(rows) // 5)
    pairs = [(_ending(row["a"]), _ending(row["b"])) for row in rows]
    for row in rows:
        one, other = shuffler.sample(lead_ins, 2)
        pairs.append((_ending(f"{one} {row['a']}"), _ending(f"{other} {row['b']}")))
    return pairs


def _shuffled(pairs: Sequence[Pair], shuffler: random.Random, times: int) -> list[Pair]:
    return [(one, shuffler.choice(pairs)[1]) for one, _ in pairs for _ in range(times)]


def _hearings(pair: Pair) -> list[list[str]]:
    """List the traits of each pair of feet, or nothing if the rhyme needs no grading."""
    if not all(pair):
        return []
    feet = [(a, b) for a in rhyme.feet(pair[0]) for b in rhyme.feet(pair[1])]
    if any(a.exact and a.exact == b.exact for a, b in feet):
        return []
    return [
        rhyme.shape_traits(a.shape, b.shape)
        + [trait for each in rhyme.paired(a, b) for trait in rhyme.syllable_traits(*each)]
        for a, b in feet
        if rhyme.comparable(a, b)
    ]


def train(rap: Sequence[Row], stanzas: Sequence[Row], path: Path) -> None:
    shuffler = random.Random(0)
    rapped = _rappers_pairs(rap, shuffler)
    # Older poets rhymed sounds that have since drifted apart.
    written = _poets_pairs([row for row in stanzas if row["period"] == "1750-1850"])
    groups = [
        (rapped, 1.0, 1.0),
        (written, 1.0, 0.7),
        (_shuffled(rapped, shuffler, 3), 0.0, 1.0),
        (_shuffled(written, shuffler, 1), 0.0, 0.7),
    ]
    cases = [
        (hearings, label, weight)
        for pairs, label, weight in groups
        for hearings in map(_hearings, pairs)
        if hearings
    ]
    heard = [traits for hearings, _, _ in cases for traits in hearings]
    names = sorted({trait for traits in heard for trait in traits})
    number = {name: at for at, name in enumerate(names)}
    flat = torch.tensor([number[trait] for traits in heard for trait in traits])
    hearing = torch.repeat_interleave(torch.tensor([len(traits) for traits in heard]))
    case = torch.repeat_interleave(torch.tensor([len(hearings) for hearings, _, _ in cases]))
    labels, importance = torch.tensor([each[1:] for each in cases]).T

    weights = torch.zeros(len(names), requires_grad=True)
    optimiser = torch.optim.Adam([weights], 0.1)
    for step in range(150):
        scores = torch.zeros(len(heard)).index_add(0, hearing, weights.index_select(0, flat))
        # A soft maximum that hardens lets every pair of feet compete before one is settled on.
        heat = max(0.3, 1 - step / 100)
        best = torch.zeros(len(cases)).index_add(0, case, (scores / heat).exp())
        best = best.clamp_min(1e-30).log() * heat
        loss = functional.binary_cross_entropy_with_logits(
            best, labels, importance, reduction="sum"
        )
        optimiser.zero_grad()
        (loss + 2 * weights.square().sum()).backward()
        optimiser.step()

    learned = dict(zip(names, weights.tolist(), strict=True))
    chance = best.detach()[labels == 0].quantile(1 - BY_CHANCE).item()
    shift = math.log(HEARD_AS_RHYME / (rhyme.NEAREST_SLANT - HEARD_AS_RHYME)) - chance * _SPREAD
    # Every pair of feet has exactly one trait for its lengths, which carries the shift.
    final = {
        name: round(weight * _SPREAD + shift * name.startswith("lengths"), 3)
        for name, weight in learned.items()
    }
    path.write_text(json.dumps({k: v for k, v in final.items() if v}, indent=0) + "\n")
