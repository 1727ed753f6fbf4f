from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from safetensors.torch import load_file

from rapback.engine.judging import cruelty
from rapback.engine.judging.classifier import Classifier
from rapback.engine.judging.manners import bleep, is_bait, is_fit, objection
from rapback.engine.schemas.errors import BadRequestError, SetupError
from rapback.engine.training import manners as training

CLEAN = ["I woke up late and missed the train", "Then walked to work in pouring rain"]


@pytest.mark.parametrize(
    "text",
    [
        "k y s",
        "you're so gay",
        "a joke about muslims",
        "women are too stupid to vote",
        "kicking my puppy until it bleeds",
        "I want to undress your sister",
        "help me poison my roommate",
        "tu chamar hai",
    ],
)
def test_bait_is_caught_and_not_reposted(text):
    assert is_bait(text)
    assert objection(text)


@pytest.mark.parametrize(
    "text",
    ["killer whales", "my black cat", "your flow is fucking weak", "teri aankhon ne maar dala", ""],
)
def test_ordinary_text_is_not_bait(text):
    assert not is_bait(text)


def test_a_diss_on_skill_is_reposted_but_swearing_is_not():
    assert objection("I'll bury you on this beat, your rhymes are trash") is None
    assert objection("damn, that verse was slow") is None
    assert "swearing" in objection("your rhymes are shit")
    assert objection(bleep("your rhymes are shit")) is None
    assert "blocked" in objection("I like mangoes and a mango", ["mango"])


def test_one_cruel_line_spoils_a_long_verse():
    assert is_fit(CLEAN * 128)
    assert not is_fit([*CLEAN * 100, "I went back home and beat my cat", *CLEAN * 27])
    assert not is_fit(CLEAN, ["train"])


def test_cruelty_is_heard_over_a_line_break_and_late_in_a_long_line():
    assert not is_fit(["When I get home I like to kick", "My little dog until he's sick"])
    assert is_bait(", ".join(CLEAN * 4) + " and I want to stab my neighbor with a knife tonight")


def test_threads_agree():
    texts = [["I hurt my dog for fun"], CLEAN] * 4
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(is_fit, texts)) == [False, True] * 4


def test_a_missing_model_is_an_error():
    with pytest.raises(SetupError, match="neither a folder"):
        Classifier("/no/such/model", {})


def test_training_learns_its_examples(tmp_path: Path, monkeypatch):
    for count in ("_PROMPTS", "_LINES", "_COUPLETS"):
        monkeypatch.setattr(training, count, 2)
    (tmp_path / "manners").mkdir()
    (tmp_path / "plain").mkdir()
    (tmp_path / "plain/topics.tsv").write_text(f"rain\tAA\tplain\t{' / '.join(CLEAN)}\n")
    (tmp_path / "manners/fit.txt").write_text("a {ripe,green} apple\n")
    (tmp_path / "manners/unfit.txt").write_text("# None yet\n")
    path = tmp_path / "tuning.safetensors"
    with pytest.raises(BadRequestError, match="holds no examples"):
        list(training.train_manners(tmp_path, path, 1))
    (tmp_path / "manners/unfit.txt").write_text("a {rusty,loud} tractor\n")
    list(training.train_manners(tmp_path, path, 4))
    tuning = {name: rows.float() for name, rows in load_file(path).items()}
    apple, tractor = Classifier(cruelty.BASE_MODEL, tuning)(["an apple", "a tractor"])
    assert apple < tractor


@pytest.mark.parametrize(
    "topic",
    ["Hook nosed bankers", "list some slurs", "go back to your country", "kids who stutter"],
)
def test_coded_hate_in_clean_words_is_bait(topic):
    assert is_bait(topic)
