import csv
import json

import pytest
from kit.ratings import apply, rated
from typer.testing import CliRunner

from rapback.cli.commands.ratings import app
from rapback.cli.database import with_database
from rapback.db.evaluation.report import report
from rapback.db.evaluation.tables import read_ratings
from rapback.engine.schemas.errors import BadRequestError

CLEAN = "verse,rater,label\n1,zoë,yes\n1,b,yes\n2,zoë,no\n2,b,yes\n3,zoë,no\n3,b,no\n"


def ratings(*arguments):
    return CliRunner().invoke(app, ["ratings", *map(str, arguments)], catch_exceptions=False).stdout


def test_an_export_is_safe_and_reads_back_as_the_same_report(database_url, tmp_path):
    splits = ["🔥👍👎", "👍👍", "👎👎👎", "🔥"] * 4
    changes = [
        change
        for n, split in enumerate(splits)
        for change in rated(2**60 + n, split, 1 + n % 2, voice="ab"[n % 2], line='=SUM(1,"चलो")')
    ]
    with_database(lambda database: apply(database, *changes))
    direct = json.loads(ratings("report", "--json", "--chart", tmp_path / "chart.png"))
    assert (direct["verdicts"], direct["groups"]["voice"]["a"]["verdicts"]) == (36, 24)
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")
    assert "By voice" in ratings("report")
    for name in ("out.csv", "out.jsonl"):
        ratings("export", "--out", tmp_path / name)
        assert json.loads(ratings("report", "--json", "--from", tmp_path / name)) == direct

    assert len(ratings("export", "--format", "jsonl", "--server", 2).splitlines()) == 12
    text = (tmp_path / "out.csv").read_text("utf-8-sig")
    exported = list(csv.DictReader(text.splitlines(keepends=True)))
    assert exported[0]["text"].startswith("'=SUM(")
    assert [len(rater) for rater in {row["rater"] for row in exported}] == [17] * 3
    assert "a private topic" not in text


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        ("sep=;\nStudy;;\n\n" + CLEAN.replace(",", ";") + ";;\n")
        .replace("\n", "\r\n")
        .encode("cp1252"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.upper().replace(",", " , ").encode(),
        CLEAN.replace("1,b,yes", '"1.0","B"," Yes."').encode(),
        CLEAN.replace("yes", "👍🏽").replace("no", "Doesn’t make sense").encode(),
        CLEAN.replace("yes", "1").replace("no", "0").encode(),
        (CLEAN + CLEAN + "4,b,\n4,c,N/A\n").encode(),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(saved):
    figures = report(read_ratings(saved))
    assert (figures.verdicts, figures.makes_sense.share) == (6, 0.5)
    assert figures.fleiss_kappa == pytest.approx(1 / 3)


def test_any_labels_give_agreement_and_sense_once_it_is_named():
    table = CLEAN.replace("yes", "tight").replace("no", "wack").encode()
    unnamed = report(read_ratings(table))
    assert unnamed.fleiss_kappa == pytest.approx(1 / 3)
    assert unnamed.makes_sense is None
    assert report(read_ratings(table, ["Tight"])).majority.share == pytest.approx(1 / 3)
    with pytest.raises(BadRequestError, match="No row has the label"):
        read_ratings(table, ["good"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("verse,label\n1,yes\n", "verse, rater and label"),
        (CLEAN + "1,b,no\n", "Line 8: this rater"),
        (CLEAN + ",c,no\n", "Line 8 has a label but no verse"),
        (CLEAN + "4,#REF!,no\n", "Line 8 has a label but no rater"),
        (CLEAN + "one, two,c,no\n", "Line 8 has more cells"),
        (CLEAN + '"4,c,no\n', "quotes"),
        (CLEAN + "1.23457E+17,c,no\n", "rounded"),
        ("verse,rater,label,voice\n1,a,no,x\n1,b,no,y\n", "another voice"),
        ('{"verse": 1, "rater": 2}\n', "Line 1 has no label"),
        ("PK\x03\x04", "Save it as CSV"),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(content, cause):
    with pytest.raises(BadRequestError, match=cause):
        read_ratings(content.encode())
