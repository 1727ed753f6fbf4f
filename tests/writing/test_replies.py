import pytest
from form_check import faults

from rapback.engine.writing.challenge import spoken_lines


@pytest.mark.parametrize(
    "message",
    [
        "your bars are trash",
        "<@123456> your bars are **trash** lol",
        "> ||your bars are trash|| 😂😂 <:kek:123>",
        "“your bars are trash” https://example.com/a_b hahaha",
        "your [bars](https://example.com) are _trash_ lmaooo :joy: :)",
        "\r\n\u200byour bars are trash,\r\n\r\nLOL",
    ],
)
def test_a_message_is_read_as_it_would_be_said(message):
    assert spoken_lines(message) == ["your bars are trash"]


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("your bars are trash lol", "trash"),
        ("first I wake up\nthen I eat **bread** 🍞", "bread"),
        ("I beat you 10 times out of 10", "ten"),
        ("blah " * 700 + "goat", "goat"),
        ("no" + "!" * 250, "no"),
        ("bridge", "bridge"),
    ],
)
def test_a_reply_rhymes_with_the_last_word(reply, text, last):
    verse = reply(text=text)
    assert faults(verse.text, "AABB", "flow") == []
    assert faults(f"{last}\n{verse.lines[0].text}", "AA", "flow", seeded=True) == []


def test_a_reply_matches_the_length(reply):
    verse = reply(text="I am the best that there ever has been in this town")
    assert all(abs(line.syllables - 13) <= 1 for line in verse.lines)


@pytest.mark.parametrize("text", ["", "🔥🔥", "<@1>", "???", "https://example.com"])
def test_no_words_still_get_a_verse(reply, text):
    assert faults(reply(text=text).text, "AABB", "flow") == []


def test_a_reply_repeats_no_earlier_round(reply):
    first = reply(text="you can't rap")
    second = reply(text="you can't rap", rounds=[{"text": "you can't rap", "reply": first.text}])
    assert not set(first.text.splitlines()) & set(second.text.splitlines())
