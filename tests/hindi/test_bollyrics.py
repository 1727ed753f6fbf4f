import torch
from bollyrics import ending_pairs, quatrains
from bollyrics_models import Lstm, Trigram, commonest, fit

from rapback.engine.training.hindi_corpus import Song

ENDINGS = {"mera ghar": "r", "nadi paar": "r", "naya saal": "l", "tera dil": "l"}
LINES = [f"{start} {end}" for start in ("dekho", "wo raha", "yahi hai") for end in ENDINGS]


def test_both_baselines_learn_lines_backwards_and_keep_their_schemes():
    songs = [Song("made up", None, [tuple(line.split()) for line in LINES])] * 2
    torch.manual_seed(0)
    lstm = Lstm(commonest(songs, 50))
    fit(lstm, songs, songs, passes=60)
    endings = ending_pairs(songs[:1], lstm.numbers)
    for model in (Trigram(songs), lstm):
        verses = [sample.text.splitlines() for sample in quatrains(model, endings, 4, seed=0)]
        for verse, scheme in zip(verses, ["ABAB", "AABB"] * 2, strict=True):
            buckets = [ENDINGS[" ".join(line.split()[-2:])] for line in verse]
            assert "".join("AB"[bucket != buckets[0]] for bucket in buckets) == scheme
        learnt = [line in map(str.capitalize, LINES) for verse in verses for line in verse]
        assert sum(learnt) >= 14
