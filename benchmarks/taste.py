"""Simulate servers, to see whether sampling finds a favourite and whether one person can steer it.

python benchmarks/taste.py
"""

import random
from collections import defaultdict
from statistics import fmean

from rapback.db.labels import POINTS
from rapback.db.taste import Opinion, Writer, choose, trimmed

SERVERS, VERSES, JUDGED_ON_LAST = 100, 300, 100
FAVOURITE, PET, *_ = WRITERS = [Writer(name) for name in "abcd"]
LIKED, USUAL = (0.55, 0.30, 0.15), (0.15, 0.35, 0.50)
"""The chances of 🔥, 👍 and 👎."""
REACTS = 0.2
ZEALOT, PLANTED = -1, 1000


def simulate(
    rng: random.Random, members: int, has_favourite: bool, zealot: bool, by_person: bool
) -> list[Writer]:
    """Give a server's last picks. A zealot plants verdicts for a pet, then rates every verse."""
    totals: dict[Writer, dict[int, list[float]]] = {w: defaultdict(lambda: [0, 0]) for w in WRITERS}

    def rate(writer: Writer, person: int, points: float, times: int = 1) -> None:
        totals[writer][person][0] += times
        totals[writer][person][1] += times * points

    def opinion(writer: Writer) -> Opinion:
        people = totals[writer].values()
        if not by_person:
            return Opinion(int(sum(n for n, _ in people)), sum(points for _, points in people))
        means = [points / n for n, points in people]
        return trimmed(len(means), sum(means), min(means, default=0), max(means, default=0))

    for writer in WRITERS if zealot else []:
        rate(writer, ZEALOT, writer == PET, PLANTED)
    taste, picks = {writer: opinion(writer) for writer in WRITERS}, []
    for _ in range(VERSES):
        picks.append(writer := choose(WRITERS, taste, rng))
        chances = LIKED if has_favourite and writer == FAVOURITE else USUAL
        for person in range(members):
            if rng.random() < REACTS:
                rate(writer, person, rng.choices(list(POINTS.values()), chances)[0])
        if zealot:
            rate(writer, ZEALOT, writer == PET)
        taste[writer] = opinion(writer)
    return picks[-JUDGED_ON_LAST:]


def main() -> None:
    print("| Server | Members | Favourite | Zealot's pet |\n|---|---|---|---|")
    for name, *conditions in [
        ("Has a favourite", True, False, True),
        ("Has a favourite, and a zealot", True, True, True),
        ("Has no favourite, and a zealot", False, True, True),
        ("Has a favourite and a zealot, if every verdict counted", True, True, False),
    ]:
        for members in (5, 12, 40):
            rng = random.Random(0)
            picks = [pick for _ in range(SERVERS) for pick in simulate(rng, members, *conditions)]
            favourite, pet = (fmean(pick == each for pick in picks) for each in (FAVOURITE, PET))
            shown = f"{favourite:.0%}" if conditions[0] else ""
            print(f"| {name} | {members} | {shown} | {pet:.0%} |")


if __name__ == "__main__":
    main()
