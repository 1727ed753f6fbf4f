import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rapback.engine.evaluation import entrants
from rapback.engine.evaluation.ngrams import Ngrams
from rapback.engine.schemas.errors import BadRequestError, ImpossibleError
from rapback.engine.schemas.verses import VerseRequest

LINES = st.lists(st.lists(st.sampled_from("abcd"), min_size=1, max_size=5).map(tuple), min_size=1)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(LINES, st.integers(1, 4))
def test_the_chances_of_all_words_add_up_to_one(corpus, order):
    line = ("a", "b", "c")
    model = Ngrams(corpus, order, [line])
    words = {word for each in corpus for word in each} | {"\n", "unheard"}
    assert sum(model.chance(line[4 - order :], word) for word in words) == pytest.approx(1)


def test_perplexity_by_hand():
    # Of three tokens, each is (1 + 3/4) / 6 alone, and (1 + 7/24) / 2 after the one before it.
    assert Ngrams([("a", "b")], 2, [("a", "b")]).perplexity([("a", "b")]) == pytest.approx(48 / 31)


def test_a_text_is_measured(rapback, tmp_path):
    (corpus := tmp_path / "corpus.txt").write_text("My cat is cold\nThe bus is late")
    (text := tmp_path / "text.txt").write_text(
        "[Hook]\nMy cat is cold\nMy dog is old\n\nThe bus is late\nWe go go to the park"
    )
    options = ("--corpus", corpus, "--scheme", "AA", "--meter", 4, "--json")
    ours, copy = json.loads(rapback("evaluate", "--text", text, "--text", corpus, *options))
    keys = ("verses", "scheme_kept", "meter_kept", "syllables", "novelty", "variety", "repeats")
    assert [ours[key] for key in keys] == [2, 0.5, 0.5, 4.5, 0.5, 1, round(1 / 14, 3)]
    assert (copy["scheme_kept"], copy["meter_kept"], copy["novelty"]) == (0, 1, 0)
    assert copy["perplexity"] < ours["perplexity"]


def test_a_text_is_read_as_a_corpus_is(rapback, tmp_path):
    typed = [
        "My cat is cold\nMy dog is old",
        "[00:01.20]My cat is cold (yeah)<br>My dog&nbsp;is old",
    ]
    paths = [tmp_path / folder / "verse.txt" for folder in "ab"]
    for path, text in zip(paths, typed, strict=True):
        path.parent.mkdir()
        path.write_text(text)
    (table := tmp_path / "table.csv").write_text("Words\n" + typed[0])
    ask = ("evaluate", "--scheme", "AA", "--json", "--text")
    rows = json.loads(rapback(*ask, paths[0], "--text", paths[1]))
    rows += json.loads(rapback(*ask, table, "--column", "words"))
    assert [row.pop("name") for row in rows] == [*map(str, paths), "table.csv"]
    assert rows[0] == rows[1] == rows[2]
    paths[0].write_text("so long " * 100)
    with pytest.raises(BadRequestError, match="500 characters"):
        rapback(*ask, paths[0])


def test_a_voice_that_fails_counts_against_it_and_says_why(rapback, monkeypatch):
    def refuse(*_):
        raise ImpossibleError("It won't load.")

    assert entrants.voice("torn", [VerseRequest()], refuse).failures == ["It won't load."]
    monkeypatch.setattr("rapback.cli.display.ask_with_progress", refuse)
    (row,) = json.loads(rapback("evaluate", "--voice", "torn", "--json"))
    assert (row["verses"], row["scheme_kept"], row["meter_kept"]) == (0, 0, 0)


def test_voices_keep_form_and_the_baselines_do_not(rapback, trained, lyrics):
    trained("grover"), trained("trigram")
    writers = ("--voice", "grover", "--voice", "trigram", "--unconstrained", "grover")
    options = ("--markovify", "--corpus", lyrics / "en.txt", "--verses", 2, "--meter", 9)
    rows = json.loads(rapback("evaluate", *writers, *options, "--json"))
    assert [(row["name"], row["scheme_kept"], row["meter_kept"]) for row in rows] == [
        ("grover", 1, 1),
        ("trigram", 1, 1),
        ("grover, unconstrained", 0, 0),
        ("markovify", 0, 0),
    ]
    assert rows[1]["perplexity"] is None
    assert rows[3]["perplexity"] < rows[0]["perplexity"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--verses", 2], "--voice or --text"),
        (["--markovify"], "--corpus"),
        (["--unconstrained", "rapback"], "--recipe grover"),
    ],
)
def test_a_comparison_that_lacks_something_says_so(rapback, options, cause):
    with pytest.raises(BadRequestError, match=cause):
        rapback("evaluate", *options)
