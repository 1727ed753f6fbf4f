import random
from dataclasses import replace

import pytest
import torch
from form_check import faults
from typer.testing import CliRunner

from rapback.cli.commands import train_english
from rapback.engine.model.decoder import Decoder
from rapback.engine.model.loading import load_model
from rapback.engine.model.source import Source
from rapback.engine.schemas.forms import parse_meter
from rapback.engine.sound.english.language import english
from rapback.engine.training.bars import sheets_of
from rapback.engine.training.critic import Choice, is_held_out
from rapback.engine.training.lora import Adapted
from rapback.engine.training.verses import Example, sheet_of
from rapback.engine.writing.brief import Brief
from rapback.engine.writing.critic import Critic
from rapback.engine.writing.draft import Reading
from rapback.engine.writing.form import Form
from rapback.engine.writing.search_voice import SearchVoice

THINGS = ["cat", "dog", "hat", "car", "bed", "cup", "pen", "bus"]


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


def test_a_row_of_bars_gives_a_sheet_for_each_and_marks_the_loose_ones():
    row = Example(
        "cats", "", "funny", ("Look at my cat", "He sleeps", "He eats"), "plain", "topics"
    )
    ends = {
        sheet.partition(" look at my cat\n")[2]
        for seed in range(200)
        for sheet in sheets_of(row, random.Random(seed))[1]
    }
    assert {"* he eats\n", "[ eats] he eats\n", " he sleeps\n* he eats\n"} <= ends
    assert not any("*" in end.rpartition("\n ")[0] or end.count("*") > 1 for end in ends)


@pytest.fixture
def corpus(tmp_path):
    def choice(thing):
        grades = {f"My {thing} is good": 3, f"My {thing} is of": 0}
        return Choice(header=f"Topic: {thing}", before=["Here we go"], loose=True, grades=grades)

    things = [f"{size} {kind}" for size in ("big", "red", "old") for kind in THINGS]
    assert any(is_held_out(choice(thing)) for thing in things)
    files = {
        "graded-lines.jsonl": "\n".join(choice(thing).model_dump_json() for thing in things),
        "plain/topics.tsv": "cats\tAA\tfunny\tLook at my cat / I stole his hat\n" * 12,
        "loose/topics.tsv": "cats\tfunny\tLook at my cat / He sleeps / He eats\n" * 8,
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path


def test_the_command_trains_a_critic_that_hears_in_the_search_what_it_learnt(
    corpus, tiny_settings, monkeypatch
):
    monkeypatch.setenv("RAPBACK_MODEL", tiny_settings.model)
    arguments = [str(corpus), "--out", str(corpus / "out")]
    for options in ([], ["--critic-only"]):
        result = CliRunner().invoke(train_english.app, arguments + options)
        assert "the critic puts a sensible line first in 100% of pairs" in result.output
    folder, source = corpus / "out/large", Source(tiny_settings.model)
    assert {path.stem for path in folder.iterdir()} == {"adapter", "critic"}
    model = load_model(source, folder / "adapter.safetensors", torch.device("cpu"))
    critic = Critic(folder / "critic.safetensors", source.shape.layers)

    def read(word):
        def encode(text):
            return source.tokenizer.encode(text).ids

        start, line = encode("Topic: big fox\n here we go\n*"), encode(f" my big fox is {word}\n")
        nodes = Decoder(model).feed([(None, start + line)], critic.taps)[0][len(start) :]
        logprobs = [node.logprob for node in nodes]
        return Reading([], logprobs, len(encode(f" {word}\n")), nodes[-2].state)

    good, bad = critic([read("good"), read("of")])
    assert good > bad + 1


def test_sheets_that_start_alike_are_read_as_each_would_be_alone(tiny_settings):
    model = Adapted(Source(tiny_settings.model), 4, 2, torch.device("cpu"))
    start = list(range(300, 308))
    sheets = [([*start, *end], 4) for end in ([1, 2, 3], [1, 4], [5, 6, 7])] + [([9, 8, 7, 6], 1)]
    states, _, together = model.read(sheets)
    assert len(states[0]) == 8 + 2 + 2 + 3
    for sheet, logprobs in zip(sheets, together, strict=True):
        assert torch.allclose(logprobs, model.read([sheet])[2][0], atol=0.05)
