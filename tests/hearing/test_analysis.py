"""Schemes, families and meters of whole texts."""

import base64
import io
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageColor

from rapback.engine.endpoints.analyses import analyse_text
from rapback.engine.hearing import picture
from rapback.engine.hearing.analysis import analyse
from rapback.engine.hearing.meter import name_meter
from rapback.engine.schemas.analyses import MAX_LINES, AnalysisRequest
from rapback.engine.schemas.errors import BadRequestError
from rapback.engine.sound.english.language import english
from rapback.engine.sound.language import HEARD_AS_RHYME

VERSE = "I keep a pizza in my backpack\nI took it from the snack rack\nThe cheese is cold\nAnd old"


def hear(text, **more):
    return analyse_text(None, AnalysisRequest(text=text, **more), print)


def rhymes(text):
    return [[(r.text, r.grade, r.depth) for r in family.rhymes] for family in hear(text).families]


@pytest.mark.parametrize(
    ("ends", "scheme"),
    [
        ("volunteered, viewer, cleared, bluer", "ABAB"),
        ("log, fog, dog", "AAA"),
        ("rough, though", "AB"),
        ("today, free", "AB"),
        ("today, free, cat, hat", "ABCC"),
        ("some more, some hay", "AB"),
        ("time, line", "AA"),
        ("time, line, stop, got", "AABB"),
        ("time, cat, line, hat", "ABAB"),
        ("night, rose, light, rose", "ABAB"),
        ("love, sea, move, free", "ABAB"),
        ("table, rain, window, train", "ABCB"),
        ("letter, get her", "AA"),
        ("fine, 1999, GPU, you", "AABB"),
        ("wind, find", "AA"),
        ("wind, sinned", "AA"),
        ("live, give, live, five", "AABB"),
        ("cold (yeah), gold, hot (yeah), pot", "AABB"),
        ("pizza, window, orange, cat", "ABCD"),
    ],
)
def test_scheme(ends, scheme):
    starts = ["we talk about", "and then came", "they sang of", "nobody mentioned"]
    lines = [f"{start} {end}" for start, end in zip(starts, ends.split(", "), strict=False)]
    assert hear("\n".join(lines)).scheme == scheme


@pytest.mark.parametrize("seed", range(20))
def test_a_verse_that_keeps_its_letters_apart_gives_back_its_scheme(seed):
    language, shuffler = english(), random.Random(seed)
    words = [w for w in language.vocabulary()[200:1500] if len(language.sounds(w)) == 1]
    ends = []
    while len(ends) < 4:
        sound = language.sounds(word := shuffler.choice(words))[0]
        if all(language.nearness(sound, language.sounds(e)[0]) < HEARD_AS_RHYME for e in ends):
            ends.append(word)
    assert hear("\n".join(ends), language="en").scheme == "ABCD"


@pytest.mark.parametrize(
    ("text", "family"),
    [
        ("my backpack\nthe snack rack", [("backpack", "perfect", 2), ("snack rack", "perfect", 2)]),
        ("you are right\nso I write", [("right", "identical", 1), ("write", "identical", 1)]),
        ("see you tomorrow\nI borrow", [("tomorrow", "perfect", 2), ("borrow", "perfect", 2)]),
        ("no time\nthe line", [("time", "slant", 1), ("line", "slant", 1)]),
        ("my room\nis blue", [("room", "assonance", 1), ("blue", "assonance", 1)]),
        ("you dare me\nthey scare me", [("dare me", "perfect", 2), ("scare me", "perfect", 2)]),
        ("the rain hit my brain today", [("rain", "perfect", 1), ("brain", "perfect", 1)]),
        ("one letter to get her home", [("letter", "perfect", 2), ("get her", "perfect", 2)]),
    ],
)
def test_families_give_words_grade_and_depth(text, family):
    assert rhymes(text) == [family]


def test_density_rises_with_rhyme_but_not_with_repetition():
    prose = hear("The meeting was moved to Thursday\nPlease bring your own laptop").rhyme_density
    dense = hear("A fat cat sat on a flat mat\nThat rat spat at a black bat").rhyme_density
    assert prose < 0.1 < hear(VERSE).rhyme_density < dense <= 1
    assert hear("I am the very best around\n" * 4).rhyme_density == 0


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeff" + VERSE.replace("\n", "\r\n") + "\r\n\r\n",
        VERSE.replace("\n", "\n\n"),
        VERSE.replace("\n", " / "),
        f"# My song\n[Verse 1: Me]\n{VERSE}\n\nChorus:\n---\n🔥🔥",
        f"\x1b[1;31m{VERSE}\x1b[0m",
        f"```text\n{VERSE}\n```",
        "\n".join(f"> **{line}** <:fire:123> <@456>" for line in VERSE.splitlines()),
        "\n".join(f"{at}. ||_{line}_|| :fire:" for at, line in enumerate(VERSE.splitlines(), 1)),
        VERSE.replace(" ", "\u00a0") + " https://example.com/a_b",
    ],
)
def test_markup_changes_nothing(typed):
    assert hear(typed) == hear(VERSE)


def test_a_line_that_only_starts_like_a_header_is_kept():
    assert len(hear("Hook: that is what I never write\nBridge to nowhere in the night").lines) == 2


def test_letters_run_on_through_stanzas_and_past_z():
    ends = "cat dog fish bird cow sheep horse mouse snake goat duck frog bear wolf moth bee owl "
    ends += "crab shrimp whale toad pig hen fox lamb mule deer shark"
    ends = [end for end in ends.split() if end != "frog"]
    heard = hear("\n\n".join(f"my {end}\nyour {end}" for end in ends))
    assert heard.scheme.startswith("AABBCC")
    assert (heard.lines[-1].letter, heard.lines[-1].stanza) == ("A2", 26)


@pytest.mark.parametrize(
    ("lines", "meter"),
    [
        (["0101010101", "1001010101", "01010101010"], "iambic-pentameter"),
        (["1010101", "10101010"], "trochaic-tetrameter"),
        (["001001001001", "01001001001"], "anapestic-tetrameter"),
        (["100100100100", "1001001001"], "dactylic-tetrameter"),
        (["01010101", "010101"], "iambic"),
        (["0110010001", "10011", "00010110"], "free"),
    ],
)
def test_meters_are_named(lines, meter):
    assert name_meter(lines) == meter


def test_hindi_lines_have_buckets_and_may_share_a_refrain():
    heard = hear(
        "dil mera deewana hai\nyeh kaisa zamana hai\nhar pal teri yaad\ntere jaane ke baad"
    )
    assert (heard.language, heard.scheme) == ("hi", "AABB")
    assert [line.bucket for line in heard.lines] == ["ए", "ए", "द", "द"]
    assert heard.lines[1].text[slice(*heard.lines[1].rhyme_span)].endswith("zamana hai")


def test_taught_words_rhyme():
    text = "here comes xyzzy\nshe feeds the cat"
    assert (hear(text).scheme, hear(text, pronunciations={"xyzzy": "hat"}).scheme) == ("AB", "AA")


@pytest.mark.parametrize(
    ("text", "cause"), [("", "no words"), ("🔥 !!", "no words"), ("a\n" * (MAX_LINES + 1), "1001")]
)
def test_a_text_that_cannot_be_heard_names_the_cause(text, cause):
    with pytest.raises(BadRequestError, match=cause):
        hear(text)


WORDS = "cat hat it her get letter snack rack backpack me dare (yeah) 1999 é , ** 🔥 \n \n \n\n"


@settings(max_examples=80, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS.split(" ")) | st.text(max_size=4), max_size=30).map(" ".join))
def test_the_parts_of_an_analysis_agree(text):
    heard = analyse(text, english())
    assert 0 <= heard.rhyme_density <= 1
    for line in heard.lines:
        assert line.syllables == len(line.stress) == sum(word.syllables for word in line.words)
        assert line.text[slice(*line.rhyme_span)]
    found = [(family.letter, rhyme) for family in heard.families for rhyme in family.rhymes]
    covered = [(rhyme.line, at) for _, rhyme in found for at in range(*rhyme.span)]
    assert len(covered) == len(set(covered))
    for letter, rhyme in found:
        line = heard.lines[rhyme.line]
        assert line.text[slice(*rhyme.span)] == rhyme.text
        assert letter == line.letter or not rhyme.at_end


def drawn(text):
    return Image.open(io.BytesIO(base64.b64decode(hear(text, picture=True).picture)))


def test_the_picture_has_a_colour_for_each_family():
    image = drawn(VERSE)
    patches = {colour for count, colour in image.getcolors(1 << 20) if count > 2000}
    shown = [ImageColor.getrgb(colour) in patches for colour in picture._COLOURS]
    assert shown == [True, True] + [False] * 10
    assert hear(VERSE).picture is None


@pytest.mark.parametrize("text", ["my cat 🔥\n" * 300, "wow " * 900, "W" * 900, "मेरा दिल\nतेरा दिल"])
def test_any_text_gives_a_picture_of_bounded_size(text):
    width, height = drawn(text).size
    assert width == 960
    assert 150 < height < 6000
