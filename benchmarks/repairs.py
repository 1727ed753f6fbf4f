"""Spoil one line of sound verses, and count those that come back with the others untouched.

python benchmarks/repairs.py FOLDER [COUNT]

FOLDER holds .tsv files whose rows end in a scheme and a verse, with " / " between its lines.
Each verse is sent to /v1/repairs, or handed over as a guest's draft, by turns.
"""

import random
import sys
from collections import Counter
from itertools import cycle, product
from pathlib import Path
from unittest.mock import patch

from form_check import faults

from rapback.engine.endpoints import routes
from rapback.engine.guest.chat import Visit
from rapback.engine.guest.settings import GuestSettings
from rapback.engine.schemas.repairs import REPAIRS
from rapback.engine.schemas.verses import VERSES
from rapback.engine.settings import EngineSettings
from rapback.engine.sound.english.language import english
from rapback.engine.studio import Studio
from rapback.engine.writing.form import Form
from rapback.engine.writing.verifier import verify

SPOILS = {
    "too long": lambda words, other: ["Like", "everybody", "always", "tells", "me,", *words],
    "too short": lambda words, other: words[-2:],
    "wrong end": lambda words, other: [*words[:-1], other],
}


def is_sound(scheme: str, lines: list[str]) -> bool:
    return not verify(Form(english(), scheme), lines).faults


def main(folder: str, count: str = "60") -> None:
    files = sorted(Path(folder).glob("*.tsv"))
    rows = [row.split("\t") for path in files for row in path.read_text("utf-8").splitlines()]
    chance, tally = random.Random(0), Counter[tuple[str, str]]()
    chance.shuffle(rows)
    verses = ((scheme, text.split(" / ")) for *_, scheme, text in rows)
    verses = (verse for verse in verses if is_sound(*verse))
    # The drafts are patched in, so nothing is sent to this address.
    studio = Studio(EngineSettings(guest=GuestSettings(url="http://localhost", model="drafts")))
    plan = cycle(product(SPOILS, (REPAIRS, VERSES)))
    for seed, (spoil, endpoint), (scheme, lines) in zip(range(int(count)), plan, verses):  # noqa: B905
        at, draft = chance.randrange(len(lines)), list(lines)
        while is_sound(scheme, draft):
            other = chance.choice(rows)[-1].split()[-1]
            draft[at] = " ".join(SPOILS[spoil](lines[at].split(), other))
        text = "\n".join(draft)
        own = {"text": text} if endpoint is REPAIRS else {"voice": "guest"}
        request = endpoint.request(scheme=scheme, seed=seed, effort="fast", **own)
        with patch.object(Visit, "ask", return_value=[text]):
            verse = routes()[endpoint.path].handle(studio, request, lambda done, total: None)
        changed = [n for n, line in enumerate(verse.lines) if line.text != draft[n]]
        wrong = [one for one in faults(verse.text, scheme, "flow") if "uneven" not in one]
        marks = {"verses": 1, "in scheme": not wrong, "one changed": len(changed) == 1}
        marks["the spoiled one"] = changed == [at]
        for group, (mark, won) in product((spoil, "all"), marks.items()):
            tally[group, mark] += won
        if wrong or changed != [at]:
            print(endpoint.path, spoil, at + 1, draft, verse.notes, wrong, file=sys.stderr)
    for group in (*SPOILS, "all"):
        print(group, {mark: won for (name, mark), won in tally.items() if name == group})


if __name__ == "__main__":
    main(*sys.argv[1:])
