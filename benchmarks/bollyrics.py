"""Quatrains for blind judging from the trigram and the LSTM of Bollyrics (Jain et al., 2020).

    python benchmarks/bollyrics.py SONGS trigram.jsonl lstm.jsonl [--count 60] [--passes 7]

SONGS is the unpacked Bollyrics folder. As in the paper, each letter of a scheme draws a different
one of its 13 buckets, and a line grows leftwards from a pair of ending words in that bucket, until
the start mark or more than ten words. Nothing is filtered or ranked. The LSTM has the paper's sizes
(embedding 50, sequence 25, two layers of 128, a dense ReLU layer of 128) and orthogonal weights.

Where this differs from the paper:

- Budget. The LSTM takes 7 passes on a CPU, in bfloat16 if it has that, against 1,000 on a V100.
  It is a weaker model than the paper's may have been, and its score does not test the paper's.
- Optimiser. AdamW (peak rate 0.01 with warm-up and decay, weight decay 0.05, clipped gradients,
  batch 64) replaces SGD (rate 0.001, momentum 0.9, batch 256). Every word of a window is a target,
  and the output's bias starts from the words' frequencies.
- Vocabulary. The LSTM has 3,072 tokens, which cover 90% of the text, against 70,731 words, and
  never writes the unknown one. The trigram has every word.
- Corpus. Both learn from the Hindi voice's training songs: respelled throughout, without repeated
  songs or lines, 3% held out. That is 0.95 million tokens, against 2.1 million words with repeats.
- Endings. rapback's pronunciation puts words in buckets, not the paper's table of spellings. Pairs
  are drawn by frequency, none twice in a stanza, from those that end three lines or more and that
  the LSTM knows. Buckets are drawn evenly, so rare ones come as often as common ones.
- Drawing. The LSTM reads up to 25 tokens, the lines below included, where the trigram reads two.
  Its temperature of 0.5 is our choice, and gives sounder but shorter lines than 1 does.
  The authors' trigram script redraws lines outside five to nine words; this one does not.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import cycle, islice
from pathlib import Path
from random import Random

import torch
from bollyrics_models import START, Lstm, Trigram, commonest, fit

from rapback.engine.evaluation.samples import Sample, write_samples
from rapback.engine.schemas.errors import BadRequestError
from rapback.engine.sound.hindi.language import hindi
from rapback.engine.sound.hindi.rhyme import PAPER_BUCKETS
from rapback.engine.training.hindi import Corpus
from rapback.engine.training.hindi_corpus import Song, Words

SCHEMES = ("ABAB", "AABB")
PROMPT = "Hindi lyrics"
MOST_WORDS = 11
FEWEST_USES = 3

Endings = dict[str, Counter[Words]]
"""For each bucket, how many lines each pair of words ends."""


def ending_pairs(songs: Sequence[Song], known: Collection[str]) -> Endings:
    endings: Endings = defaultdict(Counter)
    for pair, uses in Counter(line[-2:] for song in songs for line in song.lines).items():
        if uses >= FEWEST_USES and all(word in known for word in pair):
            endings[hindi().sounds(pair[-1])[0].rhyme][pair] = uses
    usable = {bucket: endings[bucket] for bucket in PAPER_BUCKETS if len(endings[bucket]) > 1}
    if len(usable) < 2:
        raise BadRequestError("These songs' common endings fill under two buckets: add more songs.")
    return usable


def draw_endings(scheme: str, endings: Endings, random: Random) -> list[Words]:
    letters = sorted(set(scheme))
    buckets = dict(zip(letters, random.sample(list(endings), len(letters)), strict=True))
    pairs: list[Words] = []
    for letter in scheme:
        fresh = {pair: uses for pair, uses in endings[buckets[letter]].items() if pair not in pairs}
        pairs += random.choices(list(fresh), list(fresh.values()))
    return pairs


def write_stanza(model: Trigram | Lstm, pairs: Sequence[Words], random: Random) -> str:
    """Write from the last word of the last line to the first word of the first."""
    written, lines = [START], []
    for pair in reversed(pairs):
        line = [*reversed(pair)]
        while len(line) < MOST_WORDS and (word := model.draw(written + line, random)) != START:
            line.append(word)
        written += [*line, START]
        lines.append(" ".join(reversed(line)).capitalize())
    return "\n".join(reversed(lines))


def quatrains(model: Trigram | Lstm, endings: Endings, count: int, seed: int) -> list[Sample]:
    # Each model has its own draws, or a judge would meet every set of endings twice.
    system = f"bollyrics-{type(model).__name__.lower()}"
    random = Random(f"{system} {seed}")
    plans = [draw_endings(scheme, endings, random) for scheme in islice(cycle(SCHEMES), count)]
    texts = (write_stanza(model, pairs, random) for pairs in plans)
    return [Sample(system=system, prompt=PROMPT, text=text) for text in texts]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("songs", type=Path)
    parser.add_argument("trigram", type=Path, help="where to write the trigram's quatrains")
    parser.add_argument("lstm", type=Path, help="where to write the LSTM's")
    parser.add_argument("--count", type=int, default=60)
    parser.add_argument("--passes", type=int, default=7)
    parser.add_argument("--vocabulary", type=int, default=3072)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if min(arguments.count, arguments.passes, arguments.vocabulary) < 1:
        parser.error("--count, --passes and --vocabulary must be at least 1.")
    for path in (arguments.trigram, arguments.lstm):
        path.parent.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(arguments.seed)
    try:
        corpus = Corpus(arguments.songs)
        lstm = Lstm(commonest(corpus.learnt, arguments.vocabulary - 1))
        endings = ending_pairs(corpus.learnt, lstm.numbers)
    except BadRequestError as error:
        parser.error(str(error))
    fit(lstm, corpus.learnt, corpus.held_out, arguments.passes)

    sung = {" ".join(line) for song in corpus.learnt for line in song.lines}
    for model, path in ((Trigram(corpus.learnt), arguments.trigram), (lstm, arguments.lstm)):
        write_samples(samples := quatrains(model, endings, arguments.count, arguments.seed), path)
        lines = [line for sample in samples for line in sample.text.lower().splitlines()]
        print(f"{path}: {sum(line in sung for line in lines)} of {len(lines)} lines are copies")


if __name__ == "__main__":
    main()
