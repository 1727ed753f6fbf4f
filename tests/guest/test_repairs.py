import json
from itertools import combinations

import pytest
from form_check import faults
from hypothesis import given, settings
from hypothesis import strategies as st
from kit.chat import VERSE
from typer.testing import CliRunner

from rapback.cli.main import create_app
from rapback.engine.endpoints import routes
from rapback.engine.schemas.errors import BadRequestError, ImpossibleError
from rapback.engine.schemas.forms import letter
from rapback.engine.schemas.repairs import REPAIRS, RepairRequest
from rapback.engine.sound.english.language import english
from rapback.engine.writing.brief import Brief
from rapback.engine.writing.form import Form
from rapback.engine.writing.salvage import salvage
from rapback.engine.writing.surprise import surprises
from rapback.engine.writing.verifier import verify_some

TEXT = "\n".join(VERSE)


@pytest.fixture
def fix(studio):
    def ask(text, **fields):
        text = text if isinstance(text, str) else "\n".join(text)
        request = RepairRequest(text=text, **{"seed": 0, "effort": "fast"} | fields)
        return routes()[REPAIRS.path].handle(studio, request, lambda done, total: None)

    return ask


def changed(before, verse):
    return [at + 1 for at, line in enumerate(verse.lines) if [line.text] != before[at : at + 1]]


@pytest.mark.parametrize(
    "typed",
    [
        TEXT,
        " / ".join(VERSE),
        "\ufeff[Verse 1]\r\n" + "\r\n\r\n".join(f"> **{line}**" for line in VERSE),
        f"My Kitten\n\n{TEXT}\n",
    ],
)
def test_a_sound_verse_comes_back_as_it_is(fix, typed):
    verse = fix(typed)
    assert (verse.text, verse.scheme) == (TEXT, "ABAB")
    assert verse.notes[-1] == "It keeps the form as it is."


@pytest.mark.parametrize(
    ("at", "line", "meter"),
    [
        (1, "My kitten is asleep all afternoon and all night upon the mat", "flow"),
        (1, "My kitten is asleep beside an orange", "flow"),
        (2, "Dreaming of fish and sunshine all the day", "iambic-pentameter"),
        (3, "And when she wakes she climbs inside my tray", "10"),
        (4, "Then she jumps and runs away", "flow"),
        (4, "Then knocks my coffee off, as every day", "flow"),
    ],
)
def test_only_the_spoiled_line_changes(fix, at, line, meter):
    before = [*VERSE[: at - 1], line, *VERSE[at:]]
    verse = fix(before, scheme="ABAB", meter=meter)
    assert changed(before, verse) == [at]
    assert faults(verse.text, "ABAB", meter) == []
    assert verse.notes == [f"I changed line {at}."]


@pytest.mark.parametrize("odd", [0, 1])
def test_of_two_lines_that_fail_to_rhyme_the_odder_goes(studio, odd):
    lines, form = dict(enumerate(VERSE[:2])), Form(english(), "AA")
    assert salvage(form, lines, {}, lambda lines: {odd: 9.0}).keys() == {1 - odd}
    lines[odd] += " xqzt"
    heard = surprises(studio.voices["rapback"], Brief(effort="fast"), lines)
    assert heard[odd] > heard[1 - odd] > 0


_LINES = st.builds(
    "{}{}".format,
    st.sampled_from(["a ", "I saw a ", "and then I went to see a "]),
    st.sampled_from(["cat", "hat", "bat", "night", "knight", "light", "dog"]),
)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.sampled_from("ABC"), _LINES), min_size=2, max_size=6))
def test_no_larger_set_of_lines_could_stay(rows):
    form = Form(english(), letter(one for one, _ in rows))
    lines = {at: line for at, (_, line) in enumerate(rows)}
    kept = salvage(form, lines, {})
    assert not verify_some(form, kept).faults
    for larger in combinations(lines.items(), len(kept) + 1):
        assert verify_some(form, dict(larger)).faults


def test_a_word_is_changed_where_that_is_enough(fix):
    verse = fix(["I am a really big cat", "I don't own a hat"], meter=6)
    assert verse.text == "I'm a really big cat\nI do not own a hat"


def test_a_dropped_word_does_not_make_a_blocked_phrase(fix):
    before = ["I can see my very old cat", "I do not own a hat"]
    assert "my old" in fix(before, meter=6).text
    assert "my old" not in fix(before, meter=6, blocked_words=["my old"]).text


def test_the_scheme_is_the_nearest_unless_one_is_named(fix):
    crossed, couplets = (
        ["Big cat", "Red dog", "Old hat"],
        ["Big cat", "Old hat", "Red dog", "My tea"],
    )
    assert fix(couplets, meter="2").scheme == "AABB"
    assert fix(crossed, scheme="a-a-b", meter="2").scheme == "AAB"
    assert changed(crossed, fix(crossed, scheme="ABAB", meter="2")) == [4]


def test_each_stanza_is_mended_at_its_own_length(fix):
    before = [
        VERSE[0],
        "And when she wakes she climbs inside my shoe",
        "I like a dog",
        "I like tea",
    ]
    verse = fix("{}\n{}\n\n{}\n{}".format(*before))
    assert [(number + 1) // 2 for number in changed(before, verse)] == [1, 2]
    assert faults(verse.text, "AA", "flow", 2) == []


def test_hindi_is_mended_in_hindi(fix):
    verse = fix(before := ["Baarish ki boondon mein teri baat", "Khidki pe aaya naya savera"])
    assert (verse.voice, changed(before, verse)) == ("hindi", [2])
    assert verse.lines[0].bucket == verse.lines[1].bucket


def test_what_may_not_be_reposted_is_bleeped_or_rewritten(fix):
    before = [VERSE[0], VERSE[1], "Just go and kill yourself, you stupid rat", VERSE[3]]
    verse = fix(before, blocked_words=["fish"])
    assert "dreams of bleep" in verse.text and "kill" not in verse.text


@pytest.mark.parametrize("meter", ["flow", "iambic-pentameter"])
def test_redo_gives_a_new_line_and_leaves_the_rest(fix, meter):
    first = fix(VERSE, redo=3, meter=meter)
    assert changed(VERSE, first) == [3]
    assert faults(first.text, "ABAB", meter) == []
    assert meter == "flow" or {line.stress for line in first.lines} == {"01" * 5}
    # The same seed would otherwise find the same line.
    assert fix(first.text, redo=3, meter=meter).text != first.text
    assert fix(VERSE, redo=3, meter=meter, avoid=[first.lines[2].text]).text != first.text


def test_redo_changes_even_a_line_too_short_to_echo(fix):
    first = fix(["Big cat", "Red hat"], redo=2, meter="2")
    assert fix(first.text, redo=2, meter="2").text != first.text


def test_redo_leaves_a_seed_line_off_the_meter_and_a_near_rhyme(fix):
    before = ["Chorus", VERSE[1], "And when she wakes she thinks the bed is for us", VERSE[3]]
    assert changed(before, fix(before, scheme="ABAB", meter="10", redo=4)) == [4]
    assert changed(VERSE, fix(["[Verse 1]", *VERSE], scheme="ABAB", redo=1)) == [1]


def test_redo_of_a_reply_still_answers_the_challenge(fix):
    verse = fix(VERSE[:1], scheme="A", redo=1, challenge="your beats are always far too slow")
    assert faults(f"slow\n{verse.text}", "AA", "flow", seeded=True) == []


@pytest.mark.parametrize(
    ("text", "fields", "error", "cause"),
    [
        ("🔥", {}, BadRequestError, "two lines or more"),
        (VERSE, {"scheme": "AAA"}, BadRequestError, "takes 3 lines"),
        (VERSE * 9, {"scheme": "ABAB"}, BadRequestError, "up to 8"),
        (VERSE, {"redo": 5}, BadRequestError, "no line 5"),
        (["a cat", "la " * 99], {}, BadRequestError, "Line 2 is over"),
        (["cat " * 45, "dog " * 45], {}, BadRequestError, "45 syllables"),
        (VERSE, {"redo": 1, "scheme": "AABB"}, ImpossibleError, "Fix the whole verse"),
        (VERSE, {"redo": 1, "blocked_words": ["fish"]}, ImpossibleError, "blocked"),
    ],
)
def test_what_cannot_be_repaired_is_refused_with_the_cause(fix, text, fields, error, cause):
    with pytest.raises(error, match=cause):
        fix(text, **fields)


def test_the_command_mends_a_file_over_http(engine_url, tmp_path, monkeypatch):
    monkeypatch.setenv("RAPBACK_ENGINE_URL", engine_url)
    (path := tmp_path / "verse.txt").write_text(TEXT.replace("knocks my coffee off and ", ""))
    result = CliRunner().invoke(create_app(), ["fix", str(path), "--effort", "fast", "--json"])
    answer = json.loads(result.stdout)
    assert answer["text"].splitlines()[:3] == VERSE[:3]
    assert faults(answer["text"], "ABAB", "flow") == []
