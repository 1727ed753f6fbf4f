"""Script, flow, beat and mix: all that needs no voice."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rapback.engine.audio import RATE
from rapback.engine.audio.beat import GROOVES, play_beat
from rapback.engine.audio.diction import write_script
from rapback.engine.audio.flow import STEPS, find_flow
from rapback.engine.audio.instruments import filtered
from rapback.engine.audio.mix import PEAK, mix
from rapback.engine.hearing.bars import read_bars
from rapback.engine.sound.english.language import english

EVEN = [0.2, 0.62, 0.62, 0.62, 0.4]


def script(line, **lessons):
    language = english().taught(lessons)
    return write_script(read_bars([line], language)[0], language)


@pytest.mark.parametrize(
    ("line", "syllables"),
    [("Paid $20 in 1999", 11), ("Y'all finna skrrt, Siobhan", 6), ("An idea for the DJ", 8)],
)
def test_a_script_has_a_vowel_for_each_syllable(line, syllables):
    written = script(line)
    assert len(written.vowels) == len(written.stress) == syllables


def test_the_voice_follows_lessons_and_grammar():
    assert "".join(script("cat", cat="zoo").phonemes) == "zˈuː."
    assert "lˈɪv" in "".join(script("I live here").phonemes)
    assert "lˈaɪv" in "".join(script("a live show").phonemes)


def test_the_last_hit_is_the_rhyme_and_not_an_ad_lib():
    assert script("I own the night (yeah, yeah)").stress.endswith("100")
    assert script("the").stress == "1"


def test_four_even_stresses_take_the_four_beats():
    flow = find_flow([EVEN] * 2)
    assert [line.steps for line in flow.lines] == [[16, 20, 24, 28], [32, 36, 40, 44]]


def test_longer_lines_get_a_slower_beat_or_more_bars():
    longer = [1.3 * span for span in EVEN]
    assert find_flow([longer] * 4).tempo < find_flow([EVEN] * 4).tempo
    assert [line.bars for line in find_flow([longer] * 2, 150).lines] == [2, 2]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(st.lists(st.floats(0.03, 2), min_size=2, max_size=30), min_size=1, max_size=4),
    st.integers(60, 160),
)
def test_lines_keep_to_their_bars_rhyme_on_a_beat_and_never_overlap(lines, tempo):
    flow, ended = find_flow(lines, tempo), 0
    assert flow.lines[0].bar == 1
    for spans, line in zip(lines, flow.lines, strict=True):
        assert len(line.steps) == len(spans) - 1
        assert all(a < b for a, b in pairwise(line.steps))
        assert line.steps[0] >= line.bar * STEPS
        assert line.steps[-1] - (line.bar + line.bars - 1) * STEPS in (0, 8, 12)
        assert line.steps[0] * flow.step - line.spans[0] >= ended - 1e-9
        ended = line.steps[-1] * flow.step + line.spans[-1]


@pytest.mark.parametrize("style", GROOVES)
def test_the_snare_falls_on_two_and_four_and_a_loud_voice_never_clips(style):
    flow = find_flow([EVEN], 120)
    beat = play_beat(style, flow, 5 * RATE, np.random.default_rng(0))
    reach, crack = RATE // 50, filtered(beat, "bandpass", 1500, 4000)
    for at in (RATE * 5 // 2, RATE * 7 // 2):
        assert crack[at : at + reach].std() > 2 * crack[at - reach : at].std()
    shout = np.random.default_rng(0).standard_normal(len(beat))
    assert abs(mix(shout, beat)).max() == pytest.approx(PEAK, abs=0.02)
