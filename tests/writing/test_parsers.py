from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rapback.engine.schemas.errors import BadRequestError
from rapback.engine.schemas.forms import parse_meter, parse_scheme
from rapback.engine.writing.challenge import spoken_lines

quick = settings(derandomize=True, deadline=None, max_examples=150, database=None)


@pytest.mark.parametrize(
    ("typed", "letters"),
    [
        *((typed, "ABAB") for typed in ("abab", "A B A B", "a-b-a-b", "A,B,A,B", "“ABAB”", "xyxy")),
        ("Limerick", "AABBA"),
        ("couplets", "AA"),
        ("sonnet", "ABABCDCDEFEFGG"),
        ("abab cdcd", "ABABCDCD"),
        ("BABA", "ABAB"),
        ("XAXA", "ABAB"),
    ],
)
def test_schemes_as_people_type_them(typed, letters):
    assert parse_scheme(typed) == letters


@pytest.mark.parametrize("typed", ["", "A1", "pizza", "haiku", "A" * 33, "🔥"])
def test_bad_schemes_are_refused(typed):
    with pytest.raises(BadRequestError, match="scheme"):
        parse_scheme(typed)


@pytest.mark.parametrize(
    ("typed", "pattern"),
    [
        ("Flow", ""),
        ("10", "x" * 10),
        ("8 syllables", "x" * 8),
        ("Iambic Pentameter", "01" * 5),
        ("anapaestic", "001" * 4),
        ("dactylic", "100" * 4),
        ("10 10 X1", "1010x1"),
    ],
)
def test_meters_as_people_type_them(typed, pattern):
    assert parse_meter(typed).pattern == pattern


@pytest.mark.parametrize("typed", ["0", "1", "21", "-3", "99", "waltz", "01" * 11])
def test_bad_meters_are_refused(typed):
    with pytest.raises(BadRequestError):
        parse_meter(typed)


@quick
@given(st.text(max_size=40) | st.text("abcAB -01x", max_size=40))
def test_parsing_refuses_or_settles(typed):
    with suppress(BadRequestError):
        assert parse_scheme(scheme := parse_scheme(typed)) == scheme
    with suppress(BadRequestError):
        assert parse_meter((meter := parse_meter(typed)).name) == meter


@quick
@given(st.text(max_size=80))
def test_spoken_lines_are_single_lines_with_something_in_them(message):
    for line in spoken_lines(message):
        assert any(map(str.isalnum, line)) and line.splitlines() == [line]
