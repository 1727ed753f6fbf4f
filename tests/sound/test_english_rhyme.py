"""The strict standard for writing, the listener's grading, and scansion."""

from itertools import combinations

import pytest

from rapback.engine.sound.english.language import english
from rapback.engine.sound.language import HEARD_AS_RHYME


def sounds(pair):
    return [english().sounds(word)[0] for word in pair.split("/")]


def nearness(pair):
    return english().nearness(*sounds(pair))


def scan(line):
    keys = [word.key for word in english().words(line)]
    return english().beats(keys, english().reading(keys))


@pytest.mark.parametrize(
    "pair", ["log/fog", "fog/dog", "cot/taught", "bright/right", "money/honey"]
)
def test_rhymes_for_writing(pair):
    one, other = sounds(pair)
    assert one.rhymes_with(other)


@pytest.mark.parametrize(
    "pair", ["right/write", "leave/believe", "backpack/pack", "star/door", "time/line"]
)
def test_no_rhyme_for_writing(pair):
    one, other = sounds(pair)
    assert not one.rhymes_with(other)


@pytest.mark.parametrize(
    "pair",
    ["volunteered/cleared", "viewer/bluer", "fire/wire", "tomorrow/sorrow", "we're/near",
     "prince/hints", "hero/zero", "style/dial", "roses/closes", "palm/prom"],
)  # fmt: skip
def test_uneven_dictionary_entries_still_rhyme(pair):
    assert nearness(pair) == 1


@pytest.mark.parametrize("pair", ["rough/though", "today/free", "running/sitting", "cat/dog"])
def test_no_rhyme_is_heard(pair):
    assert nearness(pair) < HEARD_AS_RHYME


def test_rhyme_is_graded():
    assert 1 == nearness("time/rhyme") > nearness("time/line") > nearness("time/light")
    assert nearness("time/light") >= HEARD_AS_RHYME > nearness("time/boat")


def test_nearness_is_a_share_and_the_same_both_ways():
    for one, other in combinations(["a", "the", "orange", "eternity", "gpu", "free", "1999"], 2):
        assert 0 <= nearness(f"{one}/{other}") == nearness(f"{other}/{one}") <= 1


@pytest.mark.parametrize(
    ("line", "beats"),
    [
        ("I left my keys inside the car again", "0101010101"),
        ("Under the bridge a purple pigeon sleeps", "1001010101"),
        ("Every morning brings a letter", "10101010"),
        ("And the cat in the hall was asleep on the floor", "001001001001"),
        ("Carry the coffee and follow the melody", "100100100100"),
        ("We made a promise to eternity", "0101010101"),
    ],
)
def test_a_line_is_scanned_as_it_is_read_aloud(line, beats):
    assert scan(line) == beats


def test_beats_follow_the_sounds_that_are_given():
    for sound in english().sounds("fire"):
        assert len(english().beats(["fire"], [sound])) == len(sound.stress)
    assert scan("") == ""
    assert len(scan("one more pizza " * 100)) == 400
