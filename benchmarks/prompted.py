"""Write quatrains with a base model that is merely prompted, for `rapback evaluate sheet`.

python benchmarks/prompted.py TOPICS OUT.jsonl
"""

import sys
from pathlib import Path

import numpy as np
from form_check import faults

from rapback.engine.evaluation.samples import Sample, write_samples
from rapback.engine.model.decoder import Decoder
from rapback.engine.model.loading import choose_device, load_model
from rapback.engine.model.source import Source
from rapback.engine.settings import LARGE_MODEL
from rapback.engine.training.verses import read_verses

TEMPERATURE = 0.7
MOST_TOKENS = 64


def asking(topic: str, scheme: str) -> str:
    return f"A funny four-line rap about {topic}, rhyming {scheme}:\n"


def examples() -> str:
    verses = [
        one for one in read_verses(Path(__file__).parents[1] / "verses") if one.kind == "topics"
    ]
    return "".join(asking(v.prompt, v.scheme) + "\n".join(v.lines) + "\n\n" for v in verses[:4])


def quatrain(sample: str) -> str:
    return "\n".join(sample.split("\n\n")[0].splitlines()[:4])


def main(topics_path: str, out: str) -> None:
    source, chance = Source(LARGE_MODEL), np.random.default_rng(0)
    decoder = Decoder(load_model(source, None, choose_device(None)))
    root = decoder.feed([(None, source.tokenizer.encode(examples()).ids)])[0][-1]
    asked = [
        (topic, ("ABAB", "AABB")[at % 2])
        for at, topic in enumerate(Path(topics_path).read_text("utf-8").splitlines())
    ]
    samples, kept = [], 0
    for start in range(0, len(asked), 15):
        batch = asked[start : start + 15]
        decoder.keep([root])
        branches = [(root, source.tokenizer.encode(asking(*one)).ids) for one in batch]
        written: list[list[int]] = [[] for _ in batch]
        for _ in range(MOST_TOKENS):
            nodes = [grown[-1] for grown in decoder.feed(branches)]
            for node, tokens in zip(nodes, written, strict=True):
                luck = chance.gumbel(size=len(node.following))
                tokens.append(int(np.argmax(node.following / TEMPERATURE + luck)))
            branches = [(node, tokens[-1:]) for node, tokens in zip(nodes, written, strict=True)]
        for (topic, scheme), tokens in zip(batch, written, strict=True):
            text = quatrain(source.tokenizer.decode(tokens))
            kept += not [fault for fault in faults(text, scheme, "flow") if "uneven" not in fault]
            samples.append(Sample(system=Path(out).stem, prompt=f"Topic: {topic}", text=text))
    write_samples(samples, Path(out))
    print(f"{kept} of {len(samples)} keep the scheme")


if __name__ == "__main__":
    main(*sys.argv[1:])
