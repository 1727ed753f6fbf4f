from itertools import combinations
from random import Random

import pytest

from rapback.engine.judging.wordlist import english_terms
from rapback.engine.schemas.verses import ReplyRequest, VerseRequest
from rapback.engine.settings import EngineSettings
from rapback.engine.sound.hindi.language import hindi
from rapback.engine.sound.hindi.spelling import TABLE, read_rows
from rapback.engine.training.hindi import DRILLS
from rapback.engine.training.hindi_couplets import read_couplets
from rapback.engine.training.hindi_drills import Drills
from rapback.engine.writing.brief import Brief
from rapback.engine.writing.commission import commission_reply, commission_verse
from rapback.engine.writing.delivery import deliver
from rapback.engine.writing.form import Form
from rapback.engine.writing.hindi import HINDI, hindi_voice
from rapback.engine.writing.hindi_critic import Critic
from rapback.engine.writing.hindi_patterns import themes, wordings
from rapback.engine.writing.hindi_topics import glossary


@pytest.fixture(scope="module")
def voice():
    return hindi_voice(EngineSettings(device="cpu"))


@pytest.fixture(scope="module")
def write(voice):
    def write(**fields):
        kind, commission = (
            (ReplyRequest, commission_reply)
            if "text" in fields
            else (VerseRequest, commission_verse)
        )
        request = kind(**{"seed": 1, "effort": "fast", **fields})
        order = commission(request, lambda *_: voice, lambda *_: None)
        return deliver(order, voice.write(order.form, order.brief))

    return write


def keys(text):
    return [word.key for word in hindi().words(text)]


@pytest.mark.parametrize(
    ("seed", "scheme"), list(enumerate(["ABAB", "AABB", "AAA", "ABCD", "AABBA"]))
)
def test_each_letter_has_a_bucket_of_its_own(write, seed, scheme):
    verse = write(scheme=scheme, seed=seed)
    assert verse.language == "hi" and len(verse.lines) == len(scheme)
    for one, other in combinations(verse.lines, 2):
        assert (one.letter == other.letter) == (one.bucket == other.bucket)
        assert one.text[slice(*one.rhyme_span)] != other.text[slice(*other.rhyme_span)]


def test_a_count_is_kept_through_stanzas(write):
    verse = write(scheme="AA", stanzas=3, meter="12", mood="sad", era="1970s")
    assert [line.syllables for line in verse.lines] == [12] * 6


def test_a_seed_repeats_its_verse(write):
    assert write(scheme="AA").text == write(scheme="AA").text != write(scheme="AA", seed=2).text


def test_a_seed_line_is_read_alike_in_any_spelling_or_script(write):
    typed = ["aaj phir baarish ki raat", "Aj fir barish kee raat!", "आज फिर बारिश की रात"]
    verses = [write(scheme="AA", line=line) for line in typed]
    assert [verse.lines[0].text for verse in verses] == typed
    assert len({verse.lines[1].text for verse in verses}) == 1
    assert verses[0].lines[1].bucket == "त"


def test_a_reply_rhymes_with_an_english_last_word(write):
    assert write(text="sun le beta main hoon superstar").lines[0].bucket == "र"


@pytest.mark.parametrize(
    ("topic", "theme"),
    [
        ("baarish", "baarish"),
        ("barish", "baarish"),
        ("बारिश", "baarish"),
        ("The RAIN", "baarish"),
        ("missing home", "ghar"),
        ("my mother's love", "maa"),
        ("a slice of pizza", "pizza"),
        ("payal", "paayal"),
    ],
)
def test_topics_in_either_language(voice, topic, theme):
    assert voice.theme(Form(hindi(), "AA"), Brief(topic)) == theme


@pytest.mark.parametrize(
    ("topic", "word"), [("rain", "baarish"), ("pizza", "pizza"), ("payal", "paayal")]
)
def test_a_verse_names_its_topic(write, topic, word):
    assert word in keys(write(topic=topic).text)


def test_blocked_words_stay_out_in_any_spelling(write):
    assert "baarish" not in keys(write(topic="rain", blocked_words=["barish"]).text)


def test_training_lines_are_known_in_any_spelling(voice):
    assert all(voice.is_copy(line) for couplet in read_couplets() for line in couplet.lines)
    assert voice.is_copy(keys("mai tum se dil se pyar karata hun"))
    assert voice.is_copy(keys("mujhe pizza se bahut pyaar hai"))
    assert voice.is_copy(keys("mausam ko naya rang mil gaye"))
    assert not voice.is_copy(keys("main tumse chhat par chai maangta hoon"))


def test_no_drilled_line_may_be_written(voice):
    assert all(map(voice.is_copy, Drills(DRILLS, Random(1)).lines[::20]))


def test_every_topic_has_patterns_with_no_part_left_unfilled():
    assert set(themes()) == {"<unk>", *(row[0] for row in read_rows(HINDI / "topics.tsv"))}
    words = {word for theme in themes() for line in wordings(theme) for word in line}
    assert [word for word in words if len(word) < 2 or not word.isalpha()] == ["<unk>"]


def test_a_pattern_keeps_its_subject_and_verb_agreed():
    assert tuple(keys("ye baarish dil ko bhaati hai")) in wordings("baarish")
    assert tuple(keys("ye baarish dil ko bhaata hai")) not in wordings("baarish")


def test_most_lines_fit_their_themes_patterns(write):
    lines = write(topic="baarish", effort="normal").lines
    assert sum(tuple(keys(line.text)) in wordings("baarish") for line in lines) >= 3


def test_the_lexicon_holds_no_abuse_and_only_familiar_spellings():
    words = {row[0] for row in read_rows(HINDI / "words.tsv")}
    terms = read_rows(TABLE.parents[2] / "judging/wordlists/hi.txt")
    assert words.isdisjoint(keys(row[0])[0] for row in terms if len(row) == 1)
    assert words.isdisjoint(english_terms("slurs", "profanity"))
    assert [word for word in words if keys(word) != [word]] == []


def test_the_glossary_leads_to_topics_that_the_model_learnt():
    assert set(glossary().values()) <= {row[0] for row in read_rows(HINDI / "topics.tsv")}


@pytest.mark.parametrize(
    ("sound", "broken"),
    [
        ("mera dil khushi se jhoom raha hai", "mera dil khushi se jhoom raha hoon"),
        ("har shaam teri yaad aati hai", "har shaam teri yaad aati"),
        ("aasmaan mein baadal chha gaye", "aasmaan mein baadal chha gayi"),
    ],
)
def test_the_critic_hears_bad_grammar(sound, broken):
    critic = Critic(HINDI)
    assert critic(sound.split(), [-1.0] * 6) > critic(broken.split(), [-1.0] * 6)


@pytest.mark.parametrize(
    ("challenge", "theme"),
    [("bhai tera flow bakwas hai", "muqabla"), ("yaar aaj baarish ho rahi hai", "baarish")],
)
def test_a_reply_boasts_unless_the_challenge_has_a_theme(voice, challenge, theme):
    assert voice.theme(Form(hindi(), "AA"), Brief(challenge=challenge)) == theme
