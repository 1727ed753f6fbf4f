"""`rapback analyze`, `rhymes` and `train-ear`."""

import gzip
import json

import pytest
from typer.testing import CliRunner

from rapback.cli.main import create_app
from rapback.engine.sound.english.guesser import Guesser
from rapback.engine.sound.english.scansion import Said, Scanner

VERSE = "I saw a cat\nIt wore a hat\n"


def run(*arguments, typed=None):
    return CliRunner().invoke(create_app(), list(map(str, arguments)), input=typed)


def test_analyze_reads_a_file_an_argument_or_standard_input(tmp_path):
    (file := tmp_path / "my verse.txt").write_text(VERSE, "utf-8-sig")
    answers = [run("analyze", "--json", file), run("analyze", "--json", VERSE)]
    answers.append(run("analyze", "--json", typed=VERSE))
    assert len({answer.output for answer in answers}) == 1
    assert json.loads(answers[0].output)["scheme"] == "AA"


def test_analyze_prints_stresses_and_saves_a_picture(tmp_path):
    printed = run("analyze", VERSE + "\x1b[2J", "--picture", tmp_path / "verse.png").output
    assert "A  I saw a cat\n   0 1   0 1  (4)" in printed
    assert "\x1b" not in printed
    assert (tmp_path / "verse.png").read_bytes().startswith(b"\x89PNG")


def test_a_missing_or_undecodable_file_is_not_taken_for_a_verse(tmp_path):
    assert isinstance(run("analyze", tmp_path / "missing.txt").exception, FileNotFoundError)
    (file := tmp_path / "wide.txt").write_text(VERSE, "utf-16")
    assert "UTF-8" in str(run("analyze", file).exception)


def test_rhymes_prints_each_kind():
    assert run("rhymes", "money", "--limit", 2).output.startswith("Perfect: funny, honey\nSlant: ")


@pytest.fixture
def data(tmp_path):
    lines = ["The cat is on the mat today", "And all the dogs are in the rain"] * 2
    tables = {
        "rhyme-schemes": [{"lines": lines, "scheme": "ABAB", "period": "1750-1850"}] * 9,
        "stress-lines": [{"text": lines[0], "stress": "11111111", "poet": "Keats"}] * 300,
        "rap-rhyme-pairs": [
            {"a": a, "b": b} for a in ("time", "light", "stop") for b in ("line", "got", "fire")
        ],
    }
    for name, rows in tables.items():
        with gzip.open(tmp_path / f"{name}.jsonl.gz", "wt") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)
    return tmp_path


def test_a_trained_scanner_follows_its_labels(data):
    assert run("train-ear", "scansion", "--data", data, "--out", data).exit_code == 0
    words = ["the", "cat", "is", "on", "the", "mat"]
    line = (*(Said(word, "1", "usual") for word in words), Said("today", "01", "usual"))
    assert Scanner(data / "scansion.safetensors").scan(line)[1] == "11111111"


def test_trained_rhyme_weights_favour_the_same_vowel(data):
    with gzip.open(data / "rap-rhyme-pairs.jsonl.gz", "wt") as file:
        for a, b in [("time", "line"), ("stop", "got"), ("dream", "seen"), ("red", "get")] * 9:
            print(json.dumps({"a": a, "b": b}), file=file)
    assert run("train-ear", "rhyme", "--data", data, "--out", data).exit_code == 0
    weights = json.loads((data / "rhyme.json").read_text())
    assert weights["only same"] > weights["only other"]


def test_the_numpy_guesser_says_what_torch_taught_it(tmp_path):
    from rapback.engine.training.ear.pronunciation import train

    train(["box", "cat", "tab", "bat", "cob"] * 8, tmp_path / "model", epochs=40, log=str)
    assert Guesser(tmp_path / "model").guess("box") == ("B", "AA1", "K", "S")
