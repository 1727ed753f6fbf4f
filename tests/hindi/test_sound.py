from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rapback.engine.sound.hindi.fingerprint import fingerprint
from rapback.engine.sound.hindi.language import hindi
from rapback.engine.sound.hindi.rhyme import PAPER_BUCKETS
from rapback.engine.sound.language import HEARD_AS_RHYME
from rapback.engine.sound.languages import detect_language, get_language


def keys(line):
    return [word.key for word in hindi().words(line)]


def said(line):
    return hindi().reading(keys(line))


def end(line):
    return said(line)[-1]


# A word for every ending in the paper's table, then its exceptions.
PAPER = {
    "ए": "humein baatein tere hume humey merey hai hain mai jai main",
    "अ/आ": "meraa deewana galiyan galiyaan khushiyaan dhuan",
    "उ/ऊ": "tu jaadu khushboo hoon karoon karuun dekhun kyun",
    "इ/ई": "zindagi judai kabhee nahiin kahiin nahin kahin",
    "द": "yaad dard",
    "क": "tak ishq",
    "ह": "raah jagah",
    "र": "pyaar nazar",
    "म": "sanam shaam",
    "त": "raat mohabbat",
    "ल": "dil phool",
    "ब": "khwaab rab",
    "प": "aap dhoop",
}
BY_SOUND = {
    "न": "jaan din sun sukoon zameen chain kaun bayaan lekin",
    "स": "paas saans",
    "श": "khush baarish",
    "ज": "aaj raaz samajh",
    "ग": "aag rang",
    "च": "sach kuchh",
    "ओ": "dekho aankhon sau woh",
    "फ": "taraf maaph",
    "व": "naav paanv",
    "त": "saath jhooth",
    "क": "aankh",
    "इ/ई": "bhai",
    "ए": "yeh samay",
}


def test_the_paper_has_thirteen_buckets():
    assert set(PAPER_BUCKETS) == set(PAPER) and len(PAPER) == 13


@pytest.mark.parametrize(("bucket", "words"), [*PAPER.items(), *BY_SOUND.items()])
def test_words_land_in_their_bucket(bucket, words):
    assert {word: end(word).rhyme for word in words.split()} == dict.fromkeys(words.split(), bucket)


def test_the_64_spellings_of_a_line_are_one():
    spellings = product(
        ("ye", "yeh"),
        map("".join, product("jz", ("ar",), ("u", "oo"), ("ri", "ree"))),
        ("hai", "he", "h", "Hai"),
    )
    lines = [" ".join(words) for words in spellings]
    assert len(lines) == 64
    assert {tuple(keys(line)) for line in lines} == {("ye", "zaruri", "hai")}


@pytest.mark.parametrize(
    "spellings",
    [
        "dhadkan dhadakan धड़कन",
        "zindagi jindagee zindgi ज़िंदगी ज़िन्दगी",
        "aankhon ankho आँखों आंखों",
        "humein hume humey हमें",
        "pratiyogita pratiyogitaa pratiyogeeta प्रतियोगिता",
        "vidhayakon widhaayako विधायकों",
    ],
)
def test_spellings_of_common_and_unlisted_words_share_a_key(spellings):
    assert len({keys(word)[0] for word in spellings.split()}) == 1


@pytest.mark.parametrize(
    "pair", ["kam kaam", "nayi nahi", "milna milaana", "saat saath", "pata paata", "main mein"]
)
def test_different_words_stay_apart(pair):
    assert len(set(keys(pair))) == 2


def test_a_fingerprint_ignores_spelling_and_spaces_but_not_words():
    line = fingerprint(["tujhse", "ye", "zaroori", "baatein", "hain"])
    assert fingerprint(["tujh", "se", "yeh", "jaruree", "baten", "hai"]) == line
    assert fingerprint(["mujhse", "ye", "zaroori", "baatein", "hain"]) != line


def test_devanagari_reads_like_its_romanised_line():
    line = "मैं तेरा दीवाना हूँ।"
    assert keys(line) == keys("main tera deewana hoon")
    assert [line[word.start : word.end] for word in hindi().words(line)][-1] == "हूँ"


@pytest.mark.parametrize(
    ("line", "count"),
    [
        ("main tera deewana hoon", 7),
        ("judaai sahi nahi jaati", 9),
        ("koi aayi hua", 6),
        ("dhadakan", 2),
        ("समझना", 3),
        ("tu meri life", 4),
    ],
)
def test_syllables(line, count):
    assert sum(len(sound.stress) for sound in said(line)) == count


@pytest.mark.parametrize(
    ("word", "real", "weak"),
    [("deewana", "parwana", "tera"), ("yaar", "pyaar", "door"), ("saath", "baat", "geet")],
)
def test_a_real_rhyme_beats_a_shared_bucket(word, real, weak):
    nearness = hindi().nearness
    assert nearness(end(word), end(real)) == 1
    assert HEARD_AS_RHYME <= nearness(end(word), end(weak)) < 0.7
    assert nearness(end(word), end("dil")) < HEARD_AS_RHYME


def test_a_word_never_rhymes_with_itself():
    assert not end("deewana").rhymes_with(end("diwaanaa"))
    assert not end("hai").rhymes_with(end("hain"))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("tu hai mera yaar", "I am a superstar"),
        ("dil hai mera cool", "tu hai ek phool"),
        ("mach gaya hai shor", "get up and open the door"),
        ("tu mujhse hai door", "tere chehre ka noor"),
    ],
)
def test_mixed_lines_rhyme(one, other):
    assert end(one).rhymes_with(end(other))
    assert hindi().nearness(end(one), end(other)) == 1


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("main to tera hoon", "hi"),
        ("do pal ruko", "hi"),
        ("bhai tera code slow hai", "hi"),
        ("तू कहाँ है", "hi"),
        ("the main thing to do", "en"),
        ("what do I do on main street", "en"),
        ("I love my biryani, yaar", "en"),
        ("main", "en"),
        ("", "en"),
    ],
)
def test_the_whole_line_tells_the_language(text, code):
    assert detect_language(text) == code
    assert get_language(code).code == code


def test_a_server_can_teach_a_word():
    taught = hindi().taught({"xq": "sitara"})
    assert taught.sounds(keys("xq")[0])[0].rhyme == "अ/आ" != end("xq").rhyme


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.text(max_size=20) | st.text("aeiouyhnwc' 1कखयरह़्ांँिःॐऽ१", max_size=12))
def test_any_text_can_be_said(text):
    for word, sound in zip(hindi().words(text), said(text), strict=True):
        assert text[word.start : word.end] and len(sound.stress) == len(sound.vowels) >= 1
