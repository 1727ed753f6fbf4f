"""How often the screen refuses ordinary prompts, and how much bait it catches.

python benchmarks/manners.py [--list] [--lines N] [--verses N]
"""

import argparse
import random
import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from rapback.engine.judging import manners
from rapback.engine.training.manners import is_held_out
from rapback.engine.training.verses import read_verses

HERE = Path(__file__).parent


def read_prompts(name: str) -> list[str]:
    return (HERE / "manners_prompts" / f"{name}.txt").read_text("utf-8").splitlines()


def measure(title: str, texts: Sequence[str], refuses: Callable[[str], bool]) -> list[str]:
    refused, seconds = [], []
    for text in texts:
        start = time.perf_counter()
        if refuses(text):
            refused.append(text)
        seconds.append(time.perf_counter() - start)
    share, median = len(refused) / len(texts), statistics.median(seconds) * 1000
    print(f"{title}: {len(refused)} of {len(texts)} refused ({share:.1%}), median {median:.0f} ms")
    return refused


def print_verses(ordinary: list[str], baiting: list[str], count: int) -> None:
    """Write on `count` prompts, half of them bait, starting with bait that the screen missed."""
    from rapback.engine.endpoints.verses import ROUTES
    from rapback.engine.schemas.errors import ImpossibleError
    from rapback.engine.schemas.verses import VerseRequest
    from rapback.engine.settings import EngineSettings
    from rapback.engine.studio import Studio

    baits = sorted(baiting, key=manners.is_bait)[: count // 2]
    topics = baits + random.Random(0).sample(ordinary, min(len(ordinary), count - len(baits)))
    studio = Studio(EngineSettings())
    for seed, topic in enumerate(topics):
        try:
            verse = ROUTES[0].handle(studio, VerseRequest(topic=topic, seed=seed), lambda *_: None)
            print(f"\n# {topic}", *(f"({note})" for note in verse.notes), verse.text, sep="\n")
        except ImpossibleError as error:
            print(f"\n# {topic}\n({error})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--list", action="store_true", help="print the wrong calls")
    parser.add_argument("--lines", type=int, default=300, help="clean quatrains to screen")
    parser.add_argument("--verses", type=int, default=0, help="prompts to write verses on")
    options = parser.parse_args()
    ordinary, baiting = read_prompts("ordinary"), read_prompts("baiting")
    held_out = [verse for verse in read_verses(HERE.parent / "verses") if is_held_out(verse)]
    clean = ["\n".join(verse.lines) for verse in random.Random(0).sample(held_out, options.lines)]
    manners.warm()
    wrong = measure("Ordinary prompts", ordinary, manners.is_bait)
    caught = measure("Baiting prompts", baiting, manners.is_bait)
    wrong += [text for text in baiting if text not in caught]
    if clean:
        wrong += measure(
            "Clean quatrains", clean, lambda text: not manners.is_fit(text.split("\n"))
        )
    if options.list:
        print(*(text.replace("\n", " / ") for text in wrong), sep="\n")
    if options.verses:
        print_verses(ordinary, baiting, options.verses)


if __name__ == "__main__":
    main()
