"""Rhyme suggestions."""

import pytest

from rapback.engine.endpoints.rhymes import find_rhymes
from rapback.engine.schemas.errors import BadRequestError
from rapback.engine.schemas.rhymes import RhymesRequest


def rhymes(word, **more):
    return find_rhymes(None, RhymesRequest(word=word, **more), print)


def test_common_words_come_first_and_the_same_sound_is_no_rhyme():
    found = rhymes("Right!", limit=200)
    assert (
        found.perfect.index("night") < found.perfect.index("bright") < found.perfect.index("kite")
    )
    assert {"right", "write", "rite"}.isdisjoint(found.perfect + found.slant)
    assert "like" in found.slant
    assert set(found.perfect).isdisjoint(found.slant)


def test_weak_words_and_rare_readings_do_not_lead():
    for word, poor in [("O'Shea", "a"), ("GPU", "to"), ("Siobhan", "won"), ("door", "for")]:
        assert poor not in rhymes(word, limit=10).perfect
    assert "for" in rhymes("door").perfect


def test_orange_has_only_near_rhymes():
    found = rhymes("orange", limit=10)
    assert (found.perfect, len(found.slant)) == ([], 10)


@pytest.mark.parametrize(
    ("phrase", "word"), [("snack rack", "backpack"), ("get her", "letter"), ("tomorrow", "borrow")]
)
def test_rhymes_of_several_syllables(phrase, word):
    assert word in rhymes(phrase).multi


def test_abuse_and_a_server_s_blocked_words_are_left_out():
    assert "bitch" not in rhymes("witch", limit=200).perfect
    assert "rich" in rhymes("witch").perfect
    assert "rich" not in rhymes("witch", blocked_words=["RICH"]).perfect


def test_taught_words_and_hindi_have_rhymes():
    assert "hat" in rhymes("xyzzy", pronunciations={"xyzzy": "cat"}).perfect
    assert "zamana" in rhymes("deewana", language="hi").perfect


def test_a_word_is_needed():
    with pytest.raises(BadRequestError, match="Give a word"):
        rhymes("🔥")
