"""How often the judge prefers a real verse to each way of gaming it, and how long a round takes.

    python benchmarks/judge.py verses [--pairs 200] [--seed 1] [--lyrics FILE]

The real verses are the tenth that the judge's word-order models never saw. Each cheat answers the
same opponent as the real verse does, and a tie counts against the judge.
"""

import argparse
import time
from collections.abc import Sequence
from pathlib import Path
from random import Random
from statistics import median, quantiles

from judge_cheats import CHEATS, UNTUNED, Cheat, Kit

from rapback.engine.hearing.text import read_stanzas
from rapback.engine.judging.judge import judge
from rapback.engine.schemas.base import LanguageCode
from rapback.engine.schemas.judgements import JudgementRequest
from rapback.engine.training.hindi_couplets import read_couplets
from rapback.engine.training.sense import is_held_out
from rapback.engine.training.verses import read_verses

Lines = Sequence[str]


def real_verses(folder: Path, lyrics: Path | None) -> dict[str, tuple[LanguageCode, list[Lines]]]:
    unseen = [verse for verse in read_verses(folder) if is_held_out(verse.lines[0])]
    plain = [v.lines[:2] for v in unseen if (v.kind, v.scheme) == ("everyday", "AABB")]
    hindi = [[" ".join(line) for line in couplet.lines] for couplet in read_couplets()]
    sets: dict[str, tuple[LanguageCode, list[Lines]]] = {
        "Verses": ("en", [verse.lines for verse in unseen]),
        "Plain couplets": ("en", plain),
        "Hindi couplets": ("hi", [c for c in hindi if is_held_out(c[0]) and "<" not in str(c)]),
    }
    if lyrics:
        stanzas = read_stanzas(lyrics.read_text("utf-8"))
        sets["Lyrics"] = ("en", [stanza[:4] for stanza in stanzas if len(stanza) >= 12])
    return sets


def measure(
    code: LanguageCode, verses: list[Lines], cheats: dict[str, Cheat], pairs: int, seed: int
) -> tuple[dict[str, float], list[float]]:
    """Give the share of pairs that the real verse wins, by cheat, and the real rounds' times."""
    random, wins, times = Random(seed), dict.fromkeys(cheats, 0), []
    kit = Kit(code, verses, random)
    for _ in range(pairs):
        opponent, real, spare = random.sample(verses, 3)
        started = time.perf_counter()
        honest = _points(opponent, real)
        times.append(time.perf_counter() - started)
        for name, cheat in cheats.items():
            wins[name] += honest > _points(opponent, cheat(kit, opponent, spare))
    return {name: count / pairs for name, count in wins.items()}, times


def _points(opponent: Lines, verse: Lines) -> int:
    return judge(JudgementRequest(first="\n".join(opponent), second="\n".join(verse))).second.total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("verses", type=Path)
    parser.add_argument("--pairs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--lyrics", type=Path, help="rap lyrics, as one more set of real verses")
    args = parser.parse_args()
    sets, cheats = real_verses(args.verses, args.lyrics), CHEATS | UNTUNED
    results = [measure(*each, cheats, args.pairs, args.seed) for each in sets.values()]
    print(f"| Cheat | {' | '.join(sets)} |\n|{'---|' * (len(sets) + 1)}")
    for name in cheats:
        print(f"| {name} | {' | '.join(f'{wins[name]:.1%}' for wins, _ in results)} |")
    times = [1000 * seconds for seconds in results[0][1][1:]]
    print(
        f"\nA round: median {median(times):.0f} ms, 95th centile {quantiles(times, n=20)[-1]:.0f}"
    )


if __name__ == "__main__":
    main()
