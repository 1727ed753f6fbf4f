from random import Random

import pytest
from typer.testing import CliRunner

from rapback.cli.main import create_app
from rapback.engine.model.source import Source
from rapback.engine.schemas.errors import BadRequestError
from rapback.engine.sound.hindi.fingerprint import fingerprint
from rapback.engine.sound.hindi.spelling import Spellings, read_rows
from rapback.engine.training import hindi, hindi_critic, hindi_drills
from rapback.engine.training.hindi_corpus import parse_song, without_repeats
from rapback.engine.training.hindi_couplets import read_couplets
from rapback.engine.training.hindi_sheets import mood_of, song_sheets
from rapback.engine.writing.copies import TrainingLines
from rapback.engine.writing.hindi_critic import Critic

SONG = """O meri kashtee chali hai door
meri kashti chali hai dur
Meri kashti chali
tu saath chal zara, tu saath chal zara
la la la la
nadiya ka paani thanda hai
"""


def test_a_song_keeps_each_line_once_in_one_spelling():
    song = parse_song("1975 boat.txt", SONG)
    assert song.year == 1975
    assert list(map(" ".join, song.lines)) == [
        "meri kashti chali hai door",
        "tu saath chal zara",
        "nadiya ka paani thanda hai",
    ]
    assert fingerprint(["meri", "kashti", "chali"]) in song.heard


def test_a_remix_and_an_english_song_are_dropped():
    texts = [SONG, SONG.replace("paani", "pani") + "ek nayi baat suno", "we drive all night long"]
    songs = [parse_song(str(at), text) for at, text in enumerate(texts)]
    assert [song.name for song in without_repeats(songs)] == ["0"]


def test_sheets_carry_mood_era_and_a_topic_from_their_own_lines():
    song = parse_song("1975 x.txt", "mera dard gehra hai\naansu rukte nahi\ngham ki raat hai")
    known = {word for line in song.lines for word in line}
    assert mood_of(song.lines) == "sad"
    sheets = [s for seed in range(30) for s in song_sheets(song, known, {"dard": 1}, Random(seed))]
    headers = {sheet.split("\n")[0] for sheet in sheets}
    assert {"<song> <1970s> <sad> dard", "<song> dard"} <= headers
    assert any("[ gehra hai] mera dard gehra hai\n" in sheet for sheet in sheets)


@pytest.fixture
def songs(tmp_path):
    lines = [" ".join(line) for couplet in read_couplets()[:60] for line in couplet.lines]
    (folder := tmp_path / "songs").mkdir()
    for at in range(12):
        text = "\r\n".join(f"suno {line}" for line in lines[at * 10 : at * 10 + 10])
        (folder / f"19{60 + at} song.TXT").write_text(text, "utf-8-sig")
    return folder


def test_the_command_trains_a_model_that_loads(songs, tmp_path, monkeypatch):
    few = read_couplets()[:8]
    monkeypatch.setattr(hindi, "read_couplets", lambda: few)
    monkeypatch.setattr(hindi, "COUPLET_PASSES", 1)
    monkeypatch.setattr(hindi_drills, "themes", lambda: ["pyaar"])
    rows = hindi_critic.LABELS.read_text("utf-8").splitlines()[:40]
    (labels := tmp_path / "labels.tsv").write_text("\n".join(rows), "utf-8")
    monkeypatch.setattr(hindi_critic, "LABELS", labels)
    out = tmp_path / "out"
    arguments = ["train-hindi", str(songs), "--out", str(out), "--passes", "1"]
    result = CliRunner().invoke(create_app(), arguments, catch_exceptions=False)
    assert "11 songs to learn, 1 held out" in result.output and "validation loss" in result.output
    assert Source(str(out)).tokenizer.encode("[ pyaar]\n").tokens == ["[", "pyaar", "]", "\n"]
    heard = TrainingLines(out / "lines.safetensors")
    assert [fingerprint(["suno", *few[0].lines[0]])] in heard
    assert [fingerprint(["dekho", *few[0].lines[0]])] not in heard
    assert Critic(out)(["tu", "kahan", "hai"], [-1.0] * 4) != 0
    assert not (out / "unfinished").exists()


def test_the_command_compiles_spellings(tmp_path):
    for at, word in enumerate(["phuljhadi", "fuljhadi", "phuljhadi", "phuljhadee"]):
        (tmp_path / f"{at}.txt").write_text(word)
    out = tmp_path / "out"
    CliRunner().invoke(create_app(), ["train-hindi", str(tmp_path), f"--out={out}", "--spellings"])
    assert Spellings(read_rows(out / "spellings.txt")).familiar("fuljhadi") == "phuljhadi"


def test_too_few_songs_are_refused(tmp_path):
    with pytest.raises(BadRequestError, match="no songs"):
        hindi.Corpus(tmp_path)
    (tmp_path / "one.txt").write_text(SONG)
    with pytest.raises(BadRequestError, match="at least 10"):
        hindi.Corpus(tmp_path)
