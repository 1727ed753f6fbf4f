import json

import pytest
from typer.testing import CliRunner

from rapback.cli.main import create_app
from rapback.engine.evaluation.blind import read_labels
from rapback.engine.evaluation.samples import Sample, read_jsonl, write_samples
from rapback.engine.schemas.errors import BadRequestError


def evaluate(*arguments):
    command = ["evaluate", *map(str, arguments)]
    return CliRunner().invoke(create_app(), command, catch_exceptions=False).stdout


def test_a_sheet_hides_origins_and_labels_find_their_systems(tmp_path, engine_url, monkeypatch):
    monkeypatch.setenv("RAPBACK_ENGINE_URL", engine_url)
    (tmp_path / "topics.txt").write_bytes(b"\xef\xbb\xbfpizza\r\n\r\nrain\r\n")
    ours, anchors, folder = tmp_path / "ours.jsonl", tmp_path / "anchors.jsonl", tmp_path / "round"
    evaluate("write", tmp_path / "topics.txt", "--out", ours, "--effort", "fast")
    write_samples(
        [Sample(system="anchors", prompt="Topic: cats", text="a cat\na hat")] * 2, anchors
    )
    evaluate("sheet", ours, anchors, "--out", folder)
    sheet = (folder / "sheet.txt").read_text()
    assert "Topic: pizza" in sheet and "anchors" not in sheet

    key = read_jsonl(folder / "key.jsonl", Sample)
    for judge, for_ours in (("a", "1, 3"), ("b", "0, 2")):
        labels = (for_ours if sample.system == "ours" else "1, 5" for sample in key)
        (tmp_path / judge).write_text("".join(f"{at}, {x}\n" for at, x in enumerate(labels, 1)))
    scores = json.loads(evaluate("score", folder, tmp_path / "a", tmp_path / "b", "--json"))
    assert [(row["system"], row["sense"], row["fun"]) for row in scores] == [
        ("anchors", 1, 5),
        ("ours", 0.5, 2.5),
    ]
    assert (scores[0]["distinct_end_words"], scores[0]["commonest_opening"]) == (0.5, 1)


@pytest.mark.parametrize(
    "text",
    [
        "1, 1, 3\n2, 0, 1",
        "\ufeffMy labels\r\nverse;sense;fun\r\n2;0;1\r\n;;\r\n1;1;3\r\n",
        '"1"\t"1"\t"3.0"\n"2"\t"0"\t"1.0"',
    ],
)
def test_labels_are_read_as_people_save_them(tmp_path, text):
    (path := tmp_path / "labels").write_text(text, "utf-8")
    assert read_labels(path, 2) == [(1, 3), (0, 1)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("1,1,3", "verse 2"), ("1,1,3\n2,1,6", "row 2"), ("1,1,3\n1,0,3", "other labels")],
)
def test_bad_labels_name_the_cause(tmp_path, text, cause):
    (path := tmp_path / "labels").write_text(text)
    with pytest.raises(BadRequestError, match=cause):
        read_labels(path, 2)
