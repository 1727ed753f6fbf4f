import random
import subprocess
import sys

import pytest

from rapback.engine.judging.manners import BLEEP, bleep, is_clean_word
from rapback.engine.judging.wordlist import english_terms, hindi_terms

DISGUISES = [
    str.upper,
    " ".join,
    ".".join,
    "\u200b".join,
    lambda word: word.translate(str.maketrans("aeios", "4310$")),
    lambda word: word.translate(str.maketrans("aeiou", "áéíöü")),
    lambda word: word.translate(str.maketrans("aceo", "асео")),
    lambda word: "".join(chr(ord(letter) + 0xFEE0) for letter in word),
    lambda word: word[0] + word[1] * 5 + word[2:],
    lambda word: word[0] + "*" + word[2:],
    lambda word: f"**{word[:2]}**{word[2:]}",
    lambda word: f"{word[:2]}||{word[2:]}||".removesuffix("||"),
]


@pytest.mark.parametrize("word", ["bitches", "stabbed", "muslim's", "Mexican", "heroin", "noose"])
def test_lexicons_leave_out(word):
    assert not is_clean_word(word)


@pytest.mark.parametrize("word", ["class", "black", "hoses", "spiced", "cumin", "butter", "grape"])
def test_lexicons_keep(word):
    assert is_clean_word(word)


def test_building_a_lexicon_loads_no_torch():
    script = (
        "import sys; from rapback.engine.judging import manners;"
        "manners.is_clean_word('cat'); sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_every_listed_term_is_bleeped():
    terms = english_terms("slurs", "profanity", "mild", "sexual", "identity")
    assert [term for term in terms if BLEEP not in bleep(f"what the {term} is this")] == []
    assert [term for term in hindi_terms() if BLEEP not in bleep(f"tum {term} nahi ho")] == []


@pytest.mark.parametrize("disguise", DISGUISES)
@pytest.mark.parametrize("word", ["bitch", "bastard", "retard", "lesbian", "mango"])
def test_disguises_hide_nothing(word, disguise):
    bleeped = bleep(f"you total {disguise(word)}, friend", ["Mango"])
    assert bleeped.replace("*", "") == "you total bleep, friend"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("f*** this", "bleep this"),
        ("absofuckinglutely", "bleep"),
        ("an assmonkey", "an bleep"),
        ("chinese people like chinese food", "bleep people like chinese food"),
        ("you rap like a mexican", "you rap like a bleep"),
        ("tu chootiya hai", "tu bleep hai"),
        ("तू मादरचोद है", "तू bleep है"),
        ("teri ma ki chut", "teri bleep"),
    ],
)
def test_bleeps(text, expected):
    assert bleep(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Scunthorpe's first class cocktail",
        "french fries for a black cat and a killer whale",
        "you killed that verse",
        "he'll say the pen is ok, who're you",
        "rappin with a rapperrr",
        "**hi** *as* if, **grade A**",
        "Moby Dick on old 45s",
        "I like Thai",
        "the mother lode",
        "tum kahan ho",
        "meri baat sunni hai tumhe",
        "garmi ki chhuttiyan, mujhe chhod do",
        "मुझे छोड़ दो",
    ],
)
def test_innocents_are_spared(text):
    assert bleep(text) == text


def test_blocked_phrases_plurals_emoji_and_hindi_spellings():
    blocked = ["Big Bob", "pear", "🍕", "zaroori", "c++", " "]
    assert bleep("big  BOB's pears appear 🍕", blocked) == "bleep bleep appear bleep"
    assert bleep("yeh jaruri hai", blocked) == "yeh bleep hai"
    assert bleep("a big dog", blocked) == "a big dog"


@pytest.mark.parametrize("seed", range(5))
def test_any_text_is_clean_after_one_bleeping(seed):
    chance = random.Random(seed)
    parts = ["shit", "cat", "ज़रूरी", "🙂", "\u200d", "İ", "'", "\n", ", ", " ", " ", "42"]
    once = bleep("".join(chance.choices(parts, k=200)))
    assert "shit" not in once
    assert "🙂" in once
