"""Follow a real `rapback serve`'s memory through requests that never repeat.

PYTHONPATH=tests python benchmarks/load_memory.py [--tiny] [--requests 2000]
"""

import argparse
import asyncio
import random
import sys
from collections import Counter
from contextlib import nullcontext
from statistics import linear_regression

from kit.engines import Engine, tiny_variables
from load import TOPICS, ask
from wordfreq import top_n_list

from rapback.engine.client import EngineClient
from rapback.engine.schemas.analyses import ANALYSES
from rapback.engine.schemas.base import Endpoint, Request
from rapback.engine.schemas.judgements import JUDGEMENTS
from rapback.engine.schemas.repairs import REPAIRS
from rapback.engine.schemas.rhymes import RHYMES
from rapback.engine.schemas.screenings import SCREENINGS
from rapback.engine.schemas.verses import REPLIES, VERSES

AT_ONCE, SAMPLES = 4, 20
FLAT = 0.03
"""The most that the second half may add, as a share of the whole."""
SCHEMES = {"AA": 30, "AB": 10, "AAA": 5, "ABAB": 8, "AABB": 5, "limerick": 2, "sonnet": 0.4}
METERS = ["flow", "flow", "6", "8", "iambic-trimeter", "trochaic-tetrameter", "x1x1x1"]


class Crowd:
    """Each request has its own server, with its own taught and blocked words."""

    def __init__(self, verses: float) -> None:
        self._chance, self._words = random.Random(0), top_n_list("en", 20_000)[200:]
        self._words = [word for word in self._words if word.isalpha() and word.isascii()]
        light = (1 - verses) / 4
        self._mix = {VERSES: 0.8 * verses, REPLIES: 0.1 * verses, REPAIRS: 0.1 * verses}
        self._mix |= dict.fromkeys([ANALYSES, JUDGEMENTS, RHYMES, SCREENINGS], light)

    def name(self) -> str:
        pick = self._chance.choice
        return "".join(pick("bdfgklmnprstvz") + pick("aeiou") for _ in range(3))

    def line(self) -> str:
        return " ".join([self.name(), *self._chance.sample(self._words, 3)])

    def text(self, lines: int) -> str:
        return "\n".join(self.line() for _ in range(lines))

    def request(self) -> tuple[Request, Endpoint]:
        chance = self._chance
        [endpoint] = chance.choices([*self._mix], [*self._mix.values()])
        fields: dict = {"tenant": self.name()}
        if chance.random() < 0.5:
            fields["pronunciations"] = {self.name(): chance.choice(self._words) for _ in range(5)}
        if chance.random() < 0.5:
            fields["blocked_words"] = chance.sample(self._words, chance.randint(1, 40))
        if endpoint in (VERSES, REPLIES, REPAIRS):
            fields["effort"] = "normal" if chance.random() < 0.1 else "fast"
        if endpoint is VERSES:
            fields["scheme"] = chance.choices([*SCHEMES], [*SCHEMES.values()])[0]
            fields["topic"] = f"{chance.choice(TOPICS)} with {self.name()}"
            fields |= {"meter": chance.choice(METERS), "seed": chance.randrange(2**31)}
            if (luck := chance.random()) < 0.3:
                fields["line"] = self.line()
            elif luck < 0.35:
                fields |= {"language": "hi", "meter": "flow"}
        elif endpoint is RHYMES:
            fields["word"] = chance.choice([self.name(), chance.choice(self._words)])
        elif endpoint is JUDGEMENTS:
            fields |= {"first": self.text(4), "second": self.text(4)}
        elif endpoint is REPAIRS:
            fields |= {"text": self.text(2), "scheme": "AA"}
        else:
            fields["text"] = self.text(chance.randint(1, 6))
            if endpoint is ANALYSES:
                fields["picture"] = chance.random() < 0.1
        return endpoint.request(**fields), endpoint


async def run(engine: Engine, crowd: Crowd, count: int) -> bool:
    codes: Counter[str] = Counter()
    sizes, batch = [], max(1, count // SAMPLES)

    async def user(requests) -> None:
        for request in requests:
            codes[(await ask(client, *request)).code] += 1

    async with EngineClient(engine.url, engine.token) as client:
        while codes.total() < count:
            requests = iter([crowd.request() for _ in range(min(batch, count - codes.total()))])
            await asyncio.gather(*(user(requests) for _ in range(AT_ONCE)))
            process = engine.process
            # Mapped files come and go as the system likes, and would hide a leak.
            memory = process.memory_info()
            sizes.append((memory.rss - getattr(memory, "shared", 0)) / 1e6)
            print(
                f"{codes.total():6} requests: {sizes[-1]:.0f} MB, {process.num_threads()} threads, "
                f"{process.num_fds()} files, {sum(process.cpu_times()[:2]):.0f} s of CPU",
                flush=True,
            )
    late = sizes[len(sizes) // 2 - 1 :]
    growth = linear_regression(range(len(late)), late).slope * (len(late) - 1)
    print(f"{dict(codes)}\nthe second half added {growth:+.0f} MB, by a fitted line")
    return growth < FLAT * sizes[-1] and set(codes) <= {"ok", "impossible", "bad_request"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=2000)
    parser.add_argument("--verses", type=float, default=0.25, help="the share that write")
    parser.add_argument("--tiny", action="store_true", help="the tests' model, not the default")
    options = parser.parse_args()
    with (
        tiny_variables() if options.tiny else nullcontext({}) as variables,
        Engine(**variables) as engine,
    ):
        flat = asyncio.run(run(engine, Crowd(options.verses), options.requests))
    sys.exit(not flat)


if __name__ == "__main__":
    main()
