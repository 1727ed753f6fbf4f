import random
import re

import pytest
from form_check import faults
from pydantic import ValidationError

from rapback.engine.judging import manners
from rapback.engine.schemas.errors import BadRequestError, ImpossibleError
from rapback.engine.schemas.forms import METERS
from rapback.engine.schemas.verses import VerseRequest
from rapback.engine.writing.commission import commission_verse
from rapback.engine.writing.search import Search


def last_word(line):
    return re.findall(r"[\w']+", line.text.lower())[-1]


@pytest.mark.parametrize("seed", range(16))
def test_random_requests_keep_form(rap, seed):
    chance = random.Random(seed)
    scheme = "".join(chance.choices("ABC", k=chance.randint(1, 6)))
    pattern = "".join(chance.choices("01x", k=chance.randint(3, 12)))
    meter = chance.choice(["flow", str(chance.randint(2, 20)), chance.choice([*METERS]), pattern])
    stanzas = chance.choice([1, 1, 2])
    verse = rap(scheme=scheme, meter=meter, stanzas=stanzas, topic="pizza", seed=seed)
    assert faults(verse.text, verse.scheme, meter, stanzas) == []
    assert verse.notes == []


@pytest.mark.parametrize(
    "fields",
    [
        {"scheme": "AAAAAAAA"},
        {"scheme": "sonnet", "meter": "iambic-pentameter"},
        {"scheme": "couplet", "stanzas": 8, "meter": "5"},
        {"scheme": "A" * 20, "meter": "2"},
        {"scheme": "abcdefghijklmnopqrstuvwxyz", "meter": "3"},
        {"scheme": "AA", "meter": "0000"},
        {"scheme": "AA", "meter": "1111"},
    ],
)
def test_hard_forms_finish(rap, fields):
    verse = rap(**fields)
    assert faults(verse.text, verse.scheme, verse.meter, fields.get("stanzas", 1)) == []


def test_lines_report_the_meter(rap):
    verse = rap(scheme="AA", meter="trochaic-tetrameter")
    assert [(line.syllables, line.stress) for line in verse.lines] == [(8, "10101010")] * 2
    assert all(
        line.text[slice(*line.rhyme_span)].lower() == last_word(line) for line in verse.lines
    )


def test_a_seed_gives_the_same_verse_and_another_gives_another(rap):
    assert rap(seed=1).text == rap(seed=1).text != rap(seed=2).text


def test_a_seed_line_is_line_one_and_sets_the_length(rap):
    verse = rap(line="My cat is on the roof", scheme="AABB")
    assert verse.lines[0].text == "My cat is on the roof"
    assert all(abs(line.syllables - 6) <= 1 for line in verse.lines)
    assert faults(verse.text, "AABB", "flow", seeded=True) == []


@pytest.mark.parametrize(
    ("line", "sounds_like"),
    [
        ("party like it's 1999", "nine"),
        ("all night we were vibin’ and chillin’ with the crew", "crew"),
        ("I could eat a whole pie 🥧🥧", "pie"),
        ("I said noooo!!!", "no"),
        ("my brand new GPU", "you"),
    ],
)
def test_a_seed_line_rhymes_as_it_is_said(rap, line, sounds_like):
    verse = rap(line=line, scheme="AA", meter="6")
    assert verse.lines[0].text == line
    assert faults(f"{sounds_like}\n{verse.lines[1].text}", "AA", "6", seeded=True) == []


def test_orange_takes_the_nearest_rhyme_and_says_so(rap):
    verse = rap(line="I peeled myself an orange", scheme="AAA")
    assert len({last_word(line) for line in verse.lines}) == 3
    assert len(verse.notes) == 1 and "“orange”" in verse.notes[0]


def test_a_line_without_words_is_replaced(rap):
    verse = rap(line="🍕🍕", scheme="AA")
    assert faults(verse.text, "AA", "flow") == []
    assert "no words" in verse.notes[0]


def test_abuse_in_a_seed_line_is_not_echoed(rap):
    verse = rap(line="this homework is shit", scheme="AA")
    assert "shit" not in verse.model_dump_json().lower()
    assert verse.lines[0].text == "this homework is bleep"


def test_a_guessed_pronunciation_is_kept_out_of_meters(studio):
    lexicon = studio.voices["rapback"].kit("fast").lexicon
    lexicon = lexicon.with_words(["zorblat"], lexicon.language)
    scanning = lexicon.scanning("xxxx", 0)
    assert scanning[lexicon.by_key["pizza"]] and not scanning[lexicon.by_key["zorblat"]]


def test_blocked_words_stay_out(rap):
    first = rap(line="look at the cat", scheme="AA")
    blocked = re.findall(r"[\w']+", first.lines[1].text.upper())
    second = rap(line="look at the cat", scheme="AA", blocked_words=blocked)
    assert not set(blocked) & set(re.findall(r"[\w']+", second.lines[1].text.upper()))


def test_a_taught_word_rhymes_as_taught(rap):
    verse = rap(line="my friend is called Xqzt", scheme="AA", pronunciations={"xqzt": "zoo"})
    assert faults(f"zoo\n{verse.lines[1].text}", "AA", "flow", seeded=True) == []


def test_chat_markup_in_a_seed_line_is_not_rhymed_with(rap):
    verse = rap(line="I love **my** cat <:pog:123456789012345678> https://example.com", scheme="AA")
    assert verse.lines[0].text == "I love my cat"
    assert faults(verse.text, "AA", "flow", seeded=True) == []


def test_kept_lines_are_said_so_that_they_rhyme(rap):
    verse = rap(scheme="AAA", keep={1: "Here we go again", 2: "Walking in the rain"})
    assert faults(verse.text, "AAA", "flow") == []


def test_an_unfit_block_is_rewritten_and_the_rest_stays(rap, monkeypatch):
    monkeypatch.setattr(manners, "is_fit", lambda lines, *_: True)
    first = rap(scheme="AA", stanzas=2).text.split("\n")
    monkeypatch.setattr(manners, "is_fit", lambda lines, *_: first[3] not in lines)
    second = rap(scheme="AA", stanzas=2).text.split("\n")
    assert second[:2] == first[:2] and second[3] != first[3]


def test_a_topic_that_yields_nothing_fit_gives_way_to_another(rap, monkeypatch):
    searches = []
    run = Search.run

    def refuse_the_first(search, is_fit):
        searches.append(search)
        return run(search, lambda *_: len(searches) > 1)

    monkeypatch.setattr(Search, "run", refuse_the_first)
    verse = rap(scheme="AA", topic="pills")
    assert faults(verse.text, "AA", "flow") == []
    assert "nothing fit to post" in verse.notes[0]


@pytest.mark.parametrize("topic", ["bridge", "lol", "**Hook**"])
def test_a_topic_that_looks_like_markup_is_still_the_topic(studio, topic):
    commission = commission_verse(VerseRequest(topic=topic), studio.voice_for, print)
    assert commission.brief.topic == topic.strip("*")


def test_kept_lines_stay_and_the_rest_rhyme_with_them(rap):
    keep = {2: "I went to the store", 3: "And I bought me a hat"}
    verse = rap(keep=keep)
    assert [verse.lines[at - 1].text for at in keep] == list(keep.values())
    assert faults(verse.text, "ABAB", "flow") == []


@pytest.mark.parametrize(
    ("fields", "error", "cause"),
    [
        ({"keep": {1: "a cat", 3: "a spoon"}}, ImpossibleError, "lines 1 and 3"),
        ({"keep": {1: "a cat", 2: "a hat"}}, ImpossibleError, "must not rhyme"),
        ({"keep": {5: "a cat"}}, ValidationError, "line 5"),
        ({"line": "one\ntwo"}, ValidationError, "line break"),
        ({"voice": "nobody"}, BadRequestError, "rapback"),
        ({"mood": "purple"}, BadRequestError, "funny"),
    ],
)
def test_what_cannot_be_done_names_its_cause(rap, fields, error, cause):
    with pytest.raises(error, match=cause):
        rap(**fields)


@pytest.mark.parametrize(
    ("text", "scheme", "meter"),
    [
        ("good night\nbrave knight", "AA", "flow"),
        ("a star\na door", "AA", "flow"),
        ("a cat\na hat", "AB", "flow"),
        ("a cat\na big hat", "AA", "2"),
        ("happy cat\nhappy hat", "AA", "011"),
    ],
)
def test_the_independent_check_can_fail(text, scheme, meter):
    assert faults(text, scheme, meter)
