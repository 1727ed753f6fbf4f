"""Any word gets a pronunciation."""

import subprocess
import sys

import pronouncing
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rapback.engine.sound.english import dictionary
from rapback.engine.sound.english.guesser import guesser
from rapback.engine.sound.english.language import english
from rapback.engine.training.ear.corpora import dictionary_words


def said(line, language=None):
    language = language or english()
    return language.reading([word.key for word in language.words(line)])


def phones(line):
    return " ".join(sound.phones for sound in said(line))


@pytest.mark.parametrize(
    ("typed", "syllables"),
    {
        "finna": 2, "bruh": 1, "vibin’": 2, "soooo": 1, "1999": 5, "$3": 3, "GPU": 3, "gpu": 3,
        "GPUs": 3, "AI": 2, "NASA": 2, "U.S.A.": 3, "R&B": 3, "café": 2, "naïve": 2, "belovèd": 3,
        "o’er": 1, "wand'ring": 2, "chang'd": 1, "hmmmm": 1, "yeeted": 2, "doomscrolling": 3,
        "2pac": 2, "10x": 2, "mp3": 3, "'hello'": 2, "our": 1, "🔥": 0, "...": 0,
    }.items(),
)  # fmt: skip
def test_syllables_are_counted(typed, syllables):
    assert sum(len(sound.stress) for sound in said(typed)) == syllables


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("1999", "nineteen ninety nine"),
        ("2024", "twenty twenty four"),
        ("1,999", "one thousand nine hundred ninety nine"),
        ("$1", "one dollar"),
        ("$4.99", "four ninety nine"),
        ("$0.50", "fifty cents"),
        ("£5m", "five million pounds"),
        ("21st", "twenty first"),
        ("50%", "fifty percent"),
        ("3:05", "three oh five"),
        ("3.14", "three point one four"),
        ("90s", "nineties"),
        ("007", "oh oh seven"),
        ("#1", "number one"),
        ("coooool", "cool"),
        ("goooood", "good"),
        ("loooove", "love"),
        ("yesss", "yes"),
        ("DON’T", "don't"),
        ("Ke$ha", "kesha"),
        ("rumour'd", "rumored"),
        ("ｆｕｌｌ", "full"),
    ],
)
def test_a_word_is_said_like_its_plain_spelling(typed, plain):
    assert phones(typed) == phones(plain)


def test_dropped_letters_stay_dropped():
    assert phones("vibin’") == phones("vibin") == "V AY1 B IH0 N"
    assert phones("'ead") == "EH1 D"


def test_a_comment_in_the_dictionary_leaves_no_stray_phones():
    assert phones("aalborg") == "AO1 L B AO0 R G"


@pytest.mark.parametrize("word", ["the", "record", "tomato", "fire", "aalborg", "pizza"])
def test_sounds_keep_the_order_that_pronouncing_gives(word):
    listed = [entry.partition("#")[0].strip() for entry in pronouncing.phones_for_word(word)]
    assert [sound.phones for sound in english().sounds(word)] == listed


@pytest.mark.parametrize(
    ("line", "word", "expected"),
    [
        ("i live in a van", 1, "L IH1 V"),
        ("we play it live", 3, "L AY1 V"),
        ("a live show", 1, "L AY1 V"),
        ("i love to read", 3, "R IY1 D"),
        ("i have read the book", 2, "R EH1 D"),
        ("i read it yesterday", 1, "R EH1 D"),
        ("the wind is cold", 1, "W IH1 N D"),
        ("wind it up", 0, "W AY1 N D"),
        ("i broke the record", 3, "R EH1 K ER0 D"),
        ("we record a song", 1, "R AH0 K AO1 R D"),
        ("close the door", 0, "K L OW1 Z"),
        ("you came so close", 3, "K L OW1 S"),
    ],
)
def test_grammar_chooses_a_heteronym_s_sound(line, word, expected):
    assert english().is_heteronym(line.split()[word])
    assert said(line)[word].phones == expected


def test_a_taught_word_sounds_like_its_lesson_on_that_server_only():
    taught = english().taught({"Siobhan": "shiv-AWN", "xQc": "ex cue see", "UX": "ducks", "": "x"})
    assert said("siobhan", taught)[0].stress == "01"
    assert said("SIOBHAN", taught)[0].rhyme == said("gone")[0].rhyme
    assert said("xqc's", taught)[0].rhyme == said("keys")[0].rhyme
    assert said("UX", taught) == said("ducks") != said("UX")


def test_the_guesser_pronounces_words_that_it_never_saw():
    words = dictionary_words().held_out[::40]
    right = sum(guesser().guess(word) in dictionary.entries(word) for word in words)
    assert right > 0.55 * len(words)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text(max_size=30) | st.text("0123456789$£#%:,.'’*&sSkthéèd aIO", max_size=20))
def test_every_word_of_any_text_can_be_said(line):
    language, end = english(), 0
    for word in language.words(line):
        assert end <= word.start < word.end <= len(line)
        end = word.end
        for sound in language.sounds(word.key):
            assert len(sound.stress) == len(sound.vowels) > 0


@pytest.mark.parametrize("unit", ["a", "ab", "9", "z'", "x.", "'s"])
def test_an_absurd_word_has_a_bounded_sound(unit):
    assert 0 < sum(len(sound.stress) for sound in said("b" + unit * 5000)) < 130


def test_hearing_needs_no_torch():
    script = (
        "import sys; from rapback.engine.endpoints.analyses import *;"
        "analyse_text(None, AnalysisRequest(text='zorbly 1999\\nfine', picture=True), print);"
        "sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
