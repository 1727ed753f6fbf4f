import random
from dataclasses import replace
from math import inf

import pytest
from form_check import faults

from rapback.engine.schemas.forms import parse_meter
from rapback.engine.sound.english.language import english
from rapback.engine.writing import gathering, search
from rapback.engine.writing.brief import Brief
from rapback.engine.writing.form import Form
from rapback.engine.writing.goals import hear
from rapback.engine.writing.search_voice import SearchVoice
from rapback.engine.writing.stock import Stock, Stocked
from rapback.engine.writing.verifier import verify
from rapback.engine.writing.viewpoint import strangers

FORM = Form(english(), "AABB")
FORCED = -20.0


def stock(scores):
    lines = [Stocked(None, hear(FORM, text), score, score) for text, score in scores.items()]
    return Stock(lines, FORM, range(4), FORCED)


def test_the_outlook_counts_an_answer_and_the_best_other_pair():
    scores = {"Dogs bark": -1, "He ate a hat": -2, "Go to bed": -3, "Bake bread": -4}
    assert stock(scores).outlook({0: hear(FORM, "My cat")}) == -2 - 3 - 4


def test_a_rhyme_that_is_spent_or_unanswered_must_be_forced():
    bars = stock({"He ate a hat": -2, "Look, a rat": -3})
    assert bars.outlook({0: hear(FORM, "My cat")}) == -2 + 2 * FORCED
    assert bars.outlook({0: hear(FORM, "My dog")}) == FORCED - 2 - 3


@pytest.mark.parametrize("line", ["What a night", "Here is a knight", "I stay up to fight"])
def test_the_same_word_sound_or_phrase_is_no_answer(line):
    assert stock({line: -1}).answers((hear(FORM, "I stay up all night"),), 1) == FORCED


@pytest.fixture
def drafts(studio, monkeypatch):
    """Random weights find every line unlikely, so the thresholds are lifted."""
    monkeypatch.setattr(gathering, "_UNFINISHED", -inf)
    monkeypatch.setattr(gathering, "_UNLIKELY", -inf)
    kit = studio.voices["rapback"].kit("fast")
    kit = replace(kit, craft=replace(kit.craft, stocks=lambda brief: True, forced=-1e3))
    kit = replace(kit, craft=replace(kit.craft, strangers=strangers))
    voice = SearchVoice(studio.voices["rapback"].info, lambda effort: kit)
    return lambda form, **brief: list(voice.drafts(form, Brief(**{"effort": "fast", **brief})))


def test_a_couplet_is_found_without_forcing_a_line(drafts, monkeypatch):
    monkeypatch.setattr(search, "force", lambda desk, bars: pytest.fail("forced"))
    found = drafts(Form(english(), "AA"), effort="best")
    assert faults("\n".join(found[0].text), "AA", "flow") == []


@pytest.mark.parametrize(
    ("lines", "barred"),
    [
        (["My fridge is loud"], set()),
        (["I'm a bear with a shop"], {"he", "she"}),
        (["This bear has lost his hat"], {"i", "she"}),
        (["My dad has lost his hat"], {"she"}),
        (["My cat is asleep", "She snores"], {"he"}),
    ],
)
def test_a_verse_keeps_to_the_people_it_has_met(lines, barred):
    assert strangers(list(map(FORM.keys, lines))) & {"i", "he", "she"} == barred


@pytest.mark.parametrize("seed", range(10))
def test_every_draft_from_a_stock_keeps_form(drafts, seed):
    chance = random.Random(seed)
    scheme = "".join(chance.choices("ABC", k=chance.randint(1, 6)))
    meter = chance.choice(["flow", "flow", "5", "iambic-tetrameter", "trochaic-trimeter"])
    given = chance.choice([{}, {chance.randrange(len(scheme)): "my cat is on the bed"}])
    form = Form(english(), scheme, parse_meter(meter), chance.choice([1, 2]), given)
    form = replace(form, length=6) if given and meter == "flow" else form
    found = drafts(form, seed=seed, blocked_words=("red",))
    assert found
    for draft in found:
        assert verify(form, draft.text, draft.near).faults == []
        assert "red" not in form.keys(" ".join(draft.text))
