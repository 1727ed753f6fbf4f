from pathlib import Path

import pytest

from rapback.engine.schemas.forms import parse_meter
from rapback.engine.sound.english.language import english
from rapback.engine.training.verses import read_verses
from rapback.engine.writing.form import Form
from rapback.engine.writing.verifier import verify


def wrong_lines(verse, scheme, meter="flow"):
    form = Form(english(), scheme, parse_meter(meter))
    return [fault.line + 1 for fault in verify(form, verse.split(" / ")).faults]


@pytest.mark.parametrize(
    ("verse", "scheme", "meter", "wrong"),
    [
        ("a cot / I caught", "AA", "flow", [2]),
        ("a cot / I bought", "AA", "flow", []),
        ("a star / a door", "AA", "flow", [2]),
        ("good night / brave knight", "AA", "flow", [2]),
        ("a cat / the cat", "AA", "flow", [2]),
        ("a cat / a hat", "AB", "flow", [2]),
        ("a cat / a hat / a dog", "AAA", "flow", [3]),
        ("a cat / a hat / here is a very much longer mat", "AAA", "flow", [3]),
        ("a cat / a big red hat", "AA", "flow", []),
        ("a cat / a big old red hat", "AA", "flow", [1]),
        ("a cat / 🔥", "AA", "flow", [2]),
        ("a happy cat / a yellow hat", "AA", "0101", []),
        ("a happy cat / yellow old hat", "AA", "0101", [2]),
        ("a happy cat / a hat", "AA", "4", [2]),
        # One pronunciation serves both: a REcord can't rhyme as reCORD.
        ("a sword / record", "AA", "x1", []),
        ("sword a / a sword / record", "BAA", "10x", [1, 2, 3]),
        ("a long sword / a record", "AA", "x10", [2]),
    ],
)
def test_the_verifier_finds_the_line_at_fault(verse, scheme, meter, wrong):
    assert wrong_lines(verse, scheme, meter) == wrong


def test_every_training_verse_keeps_its_form():
    examples = list(read_verses(Path(__file__).parents[2] / "verses"))
    assert len(examples) >= 10_000
    assert [example.lines for example in examples if example.verdict().faults] == []
