import pytest
from kit.ratings import rows
from typer.testing import CliRunner

from rapback.cli.chat import asks_for_a_verse, parse_rap
from rapback.cli.commands.chat import app
from rapback.cli.database import with_database
from rapback.db.tables.ratings import Verdict
from rapback.db.tables.verses import StoredVerse


@pytest.mark.parametrize(
    ("typed", "fields"),
    [
        ("", {}),
        ("a a b b", {"scheme": "AABB"}),
        ("a cat", {"topic": "a cat"}),
        ("songs about cats", {"topic": "songs about cats"}),
        ("AABB cold pizza", {"scheme": "AABB", "topic": "cold pizza"}),
        ("limerick about my dad", {"scheme": "AABBA", "topic": "my dad"}),
        (
            "About: “rain” meter: 8 Language: Hindi",
            {"topic": "rain", "meter": "8", "language": "hi"},
        ),
        (
            'AA --about tea --line "all about it"',
            {"scheme": "AA", "topic": "tea", "line": "all about it"},
        ),
    ],
)
def test_a_request_is_read_as_people_type_it(typed, fields):
    assert parse_rap(typed).model_dump(exclude_defaults=True) == fields


def test_a_request_without_its_slash_is_told_from_a_challenge():
    for said in ("ABAB", "about cats", "About: cats", "AABB about cats", "Limerick about my dad"):
        assert asks_for_a_verse(said)
    for said in ("about", "dad about to win", "a rhyme about you", "AA batteries have more power"):
        assert not asks_for_a_verse(said)


def test_a_chat_raps_answers_and_stores_ratings(sqlite_url, engine_url, monkeypatch):
    monkeypatch.setenv("RAPBACK_ENGINE_URL", engine_url)
    said = [
        "/fire",
        "/rap AA about tea",
        "👎",
        "/fire",
        "/rap meter: 99",
        "",
        "you can't rap at all",
    ]
    said += ["/sense", "/stats", "/quit", "never heard"]
    shown = CliRunner().invoke(app, input="\n".join(said), catch_exceptions=False).stdout

    verses = with_database(
        lambda database: rows(
            database, StoredVerse.created_at, StoredVerse.endpoint, StoredVerse.answer
        )
    )
    assert [endpoint for _, endpoint, _ in verses] == ["/v1/verses", "/v1/replies"]
    for expected in (
        "no verse yet",
        "this meter has 99",
        "2 of 10",
        *(v[2]["text"] for v in verses),
    ):
        assert expected in shown
    assert with_database(lambda database: rows(database, Verdict.label)) == [("fire",), ("sense",)]
