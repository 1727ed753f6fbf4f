"""Send random requests to an engine, and check each verse with code that the search doesn't share.

python benchmarks/form.py [--url http://127.0.0.1:8750] [--requests 200] [--effort fast]
"""

import argparse
import json
import random
import sys
import urllib.error
import urllib.request
from pathlib import Path

from form_check import FEET, LENGTHS, faults

PROMPTS = Path(__file__).parent / "prompts"
SCHEMES = ["AA", "AAA", "ABA", "ABAB", "AABB", "ABBA", "ABCB", "AAAA", "AABBA"]
LONG_SCHEMES = ["AAAAAAAA", "ABABCDCDEFEFGG", "ABCABC"]


def random_request(chance: random.Random) -> dict:
    def prompt(kind: str) -> str:
        return chance.choice((PROMPTS / f"{kind}.txt").read_text("utf-8").splitlines())

    named = f"{chance.choice([*FEET])}-{chance.choice([*LENGTHS][:4])}"
    pattern = "".join(chance.choices("01x", k=chance.randint(4, 12)))
    request = {
        "scheme": chance.choice(LONG_SCHEMES if chance.random() < 0.06 else SCHEMES),
        "meter": chance.choice(["flow", "flow", str(chance.randint(4, 14)), named, named, pattern]),
        "stanzas": 2 if chance.random() < 0.06 else 1,
        "seed": chance.randrange(2**31),
    }
    if chance.random() < 0.75:
        request["topic"] = prompt("topics")
    if chance.random() < 0.25:
        request["line"] = prompt("lines")
    return request


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--url", default="http://127.0.0.1:8750")
    parser.add_argument("--requests", type=int, default=200)
    parser.add_argument("--effort", default="fast")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    chance, kept = random.Random(options.seed), 0
    for _ in range(options.requests):
        request = random_request(chance) | {"effort": options.effort}
        body = json.dumps(request).encode()
        try:
            with urllib.request.urlopen(f"{options.url}/v1/verses", body) as response:
                verse = json.load(response)
            form = request["scheme"], request["meter"], request["stanzas"], "line" in request
            found = faults(verse["text"], *form)
        except urllib.error.HTTPError as error:
            found = [error.read().decode()]
        kept += not found
        if found:
            print(request, found, flush=True)
    print(f"{kept} of {options.requests} keep form")
    sys.exit(kept < options.requests)


if __name__ == "__main__":
    main()
