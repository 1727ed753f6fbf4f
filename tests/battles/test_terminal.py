import json

import pytest
from kit.battles import GOOD
from typer.testing import CliRunner

from rapback.cli.main import create_app
from rapback.engine.schemas.verses import Verse


@pytest.fixture
def battle(engine_url, monkeypatch):
    monkeypatch.setenv("RAPBACK_ENGINE_URL", engine_url)

    def run(*args, typed=None):
        command = ["battle", "--effort", "fast", "--seed", "1", *args]
        return CliRunner().invoke(create_app(), command, typed, catch_exceptions=False)

    return run


def test_one_line_gets_one_answer(battle):
    verse = Verse.model_validate_json(battle("you can't rap", "--json").stdout)
    assert (verse.scheme, verse.seed) == ("AABB", 1)


def test_a_whole_match(battle):
    result = battle("--rounds", "2", "--json", typed=f"{GOOD[0]}\r\n\r\n\n???\n\n{GOOD[2]}")
    record = json.loads(result.stdout)
    assert record["verses"][::2] == [GOOD[0], GOOD[2]]
    assert (len(record["judgements"]), record["winner"]) == (2, "first")
    for shown in ("win / begin", "no words", "You win"):
        assert shown in result.stderr


def test_quitting_forfeits(battle):
    assert "You forfeit in round 1" in battle(typed="/quit\n").stdout
