"""Count the verses that keep form from the guest that is set, with rapback's help and without.

RAPBACK_GUEST_URL=... RAPBACK_GUEST_MODEL=... python benchmarks/guest.py OUT.jsonl [COUNT]

Unaided means the first draft of the same verse, less any chatter. A run carries on from OUT.
"""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any
from unittest.mock import patch

from form_check import faults

from rapback.engine.endpoints import routes
from rapback.engine.guest.answers import readings
from rapback.engine.guest.chat import Visit
from rapback.engine.schemas.forms import parse_meter
from rapback.engine.schemas.verses import VERSES, VerseRequest
from rapback.engine.settings import EngineSettings
from rapback.engine.sound.english.language import english
from rapback.engine.studio import Studio
from rapback.engine.writing.form import Form
from rapback.engine.writing.verifier import verify

TOPICS = Path(__file__).parent / "prompts" / "topics.txt"
FORMS = [
    ("ABAB", "flow"),
    ("AABB", "flow"),
    ("ABAB", "10"),
    ("AABB", "flow"),
    ("AABB", "iambic-pentameter"),
]


def write(studio: Studio, number: int, topic: str) -> dict[str, Any]:
    scheme, meter = FORMS[number % len(FORMS)]
    request = VerseRequest(
        scheme=scheme, meter=meter, topic=topic, voice="guest", seed=number, effort="fast"
    )
    answers, ask = list[str](), Visit.ask

    def overhear(*args: Any) -> list[str]:
        answers.extend(heard := ask(*args))
        return heard

    with patch.object(Visit, "ask", overhear):
        verse = routes()[VERSES.path].handle(studio, request, lambda done, total: None)
    return {"topic": topic, "answers": answers, **verse.model_dump(exclude={"lines"})}


def marks(row: dict[str, Any]) -> dict[str, int]:
    scheme, meter, lines = row["scheme"], row["meter"], row["text"].splitlines()
    form = Form(english(), scheme, parse_meter(meter))
    first = readings(row["answers"][0], len(scheme), ()) if row["answers"] else []
    drafts = [list(draft.values()) for draft in first]
    # The plain check allows flow a spread of two syllables, and the verifier three.
    plain = faults(row["text"], scheme, meter)
    return {
        "verses": 1,
        "unaided, in form": any(not verify(form, draft).faults for draft in drafts),
        "aided, in form": not verify(form, lines).faults,
        "aided, by the plain dictionary": all("uneven" in fault for fault in plain),
        "aided, spread over two by it": any("uneven" in fault for fault in plain),
        "wholly the guest's": row["voice"] == "guest" and not row["notes"],
        "wholly local": row["voice"] != "guest",
        "lines that are the guest's": sum(line in "".join(row["answers"]) for line in lines),
    }


def main(out: str, count: str = "50") -> None:
    path, studio = Path(out), Studio(EngineSettings())
    path.touch()
    done = len(path.read_text("utf-8").splitlines())
    topics = TOPICS.read_text("utf-8").splitlines()[: int(count)]
    for number, topic in list(enumerate(topics))[done:]:
        row = write(studio, number, topic)
        with path.open("a", encoding="utf-8") as file:
            print(json.dumps(row), file=file)
    total = Counter[str]()
    for line in path.read_text("utf-8").splitlines():
        total.update(marks(json.loads(line)))
    for mark, won in total.items():
        print(f"{won:4d}  {mark}")


if __name__ == "__main__":
    main(*sys.argv[1:])
