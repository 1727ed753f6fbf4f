import random
from dataclasses import replace

import pytest
from form_check import faults

from rapback.engine.schemas.forms import parse_meter
from rapback.engine.sound.english.language import english
from rapback.engine.training.critic import Choice, read_choices, train_critic
from rapback.engine.training.verses import Example, sheet_of
from rapback.engine.writing.brief import Brief
from rapback.engine.writing.critic import Critic
from rapback.engine.writing.form import Form
from rapback.engine.writing.search_voice import SearchVoice


@pytest.fixture
def kit(studio):
    return studio.voices["rapback"].kit("fast")


def write(studio, kit, meter="flow", **craft):
    tuned = replace(kit, craft=replace(kit.craft, **craft))
    voice = SearchVoice(studio.voices["rapback"].info, lambda effort: tuned)
    return voice.write(Form(english(), "ABAB", parse_meter(meter)), Brief(effort="fast")).lines


def test_a_sheet_announces_only_closing_lines():
    example = Example(
        "cats", "AA", "funny", ("Look at my cat", "I stole his hat"), "plain", "topics"
    )
    sheets = {
        sheet_of(example, random.Random(seed))[1].partition(" six\n")[2] for seed in range(20)
    }
    assert sheets == {
        " look at my cat\n I stole his hat\n",
        " look at my cat\n[ hat] I stole his hat\n",
    }


@pytest.mark.parametrize("meter", ["flow", "3", "trochaic-tetrameter", "anapestic-trimeter"])
@pytest.mark.parametrize("unannounced", [False, True])
def test_announced_endings_keep_form(studio, kit, meter, unannounced):
    lines = write(studio, kit, meter, announced=True, unannounced=unannounced)
    assert faults("\n".join(lines), "ABAB", meter) == []


def test_a_training_line_is_never_written(studio, kit):
    first = write(studio, kit)[0].lower().replace(",", "").split()
    again = write(studio, kit, is_copy=lambda keys: list(keys) == first)
    assert again[0].lower().replace(",", "").split() != first


def test_the_shipped_hashes_know_the_training_lines(kit):
    assert kit.craft.is_copy(["i", "ordered", "a", "pizza", "with", "extra", "cheese"])
    assert not kit.craft.is_copy(["i", "ordered", "a", "walrus", "with", "extra", "cheese"])


def test_the_critic_learns_what_was_graded_well(kit, tmp_path):
    def choice(thing):
        grades = {f"My {thing} is good": 3, f"My {thing} is of": 0}
        return Choice(header=f"Topic: {thing}", before=["Here we go"], grades=grades)

    things = ["cat", "dog", "hat", "car", "bed", "cup", "pen", "bus"]
    graded, tokenizer = tmp_path / "graded.jsonl", kit.lexicon.tokenizer
    graded.write_text("\n".join(choice(thing).model_dump_json() for thing in things))
    train_critic(graded, kit.model, tokenizer, tmp_path / "critic", print)
    critic = Critic(tmp_path / "critic", kit.model.shape.layers)
    good, bad = critic(list(read_choices([choice("fox")], kit.model, tokenizer)))
    assert good > bad + 1
