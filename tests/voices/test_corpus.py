import json
import math

import pytest

from rapback.engine.corpus.files import Text, read_songs
from rapback.engine.corpus.lyrics import clean, read_lyrics, words_of
from rapback.engine.corpus.report import plot
from rapback.engine.schemas.errors import BadRequestError

SONGS = [
    ["My cat is cold, my cat is thin", "I let him in"],
    ["The bus is late", "I stand and wait"],
]
FILES = {
    "big.txt": "\ufeff# One\r\n[Verse 1: Me]\r\nMy cat is cold, my cat is thin\r\n\r\nChorus:\r\n"
    "I let him in (yeah)\r\nI LET HIM IN (x2)\r\n-----\r\nThe bus is late\r\nI stand and wait",
    "gaps.txt": "My cat is cold, my cat is thin\nI let him in\n\n\n\n"
    "[00:01.20]The bus is late\n[00:03.00]I stand and wait\n",
    "songs.csv": 'Title,Lyrics\nOne,"My cat is cold, my cat is thin\nI let him in"\n\n'
    "Two,The bus is late<br>I stand&nbsp;and wait\n",
    "titled.CSV": "Lyrics\r\n;;\r\nsong; LYRICS ;year\r\nOne;My cat is cold, my cat is thin;\r\n"
    "one;<i>I let him in</i>;\r\nTwo;The bus is late;\r\nTwo;I stand and wait;\r\n",
    "tabs.tsv": "text\tline\tlyrics\nno\t1\tMy cat is cold, my cat is thin\\nI let him in\n"
    "no\t2\tThe bus is late\\nI stand and wait",
    "sections.csv": 'song,part,verse,line\nOne,Verse,1,"My cat is cold, my cat is thin"\n'
    ",Verse,1,I let him in\nTwo,Hook,1,The bus is late\n,Hook,1,I stand and wait",
    "indexed.csv": ',lyrics\n0,"[Verse]\nMy cat is cold, my cat is thin\nI let him in"\n'
    '1,"The bus is late\nI stand and wait"',
    "web.txt": "My cat is cold, my cat is thin<br>I let him in\n---\n"
    "The bus is late<BR />\nI stand and wait",
}


def texts(lyrics):
    return [[line.text for stanza in song for line in stanza] for song in lyrics.songs]


@pytest.mark.parametrize("name", FILES)
def test_lyrics_are_read_as_people_keep_them(tmp_path, name):
    (path := tmp_path / name).write_bytes(FILES[name].encode())
    assert texts(lyrics := read_lyrics(path)) == SONGS
    assert min(lyrics.removed.values()) == 0


def test_a_folder_gives_years_and_hides_litter(tmp_path):
    (tmp_path / "album").mkdir()
    (tmp_path / "album/1999 bus.TXT").write_text("\n".join(SONGS[1]))
    (tmp_path / "._1999 bus.txt").write_bytes(b"\x00\x05\xff")
    (tmp_path / "more.csv").write_text("Words,Release date\na / b,3 May 2004")
    songs = read_songs(tmp_path, "words")
    assert songs == [Text("The bus is late\nI stand and wait", 1999), Text("a\nb", 2004)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "café".encode("utf-16"), "UTF-8"),
        ("a.txt", b" \n", "empty"),
        ("a.JSON", b'{"lyrics": "my cat is cold"}', "save it as .txt"),
        ("a.csv", b"title,words\na,b", "--column"),
        ("a.csv", b"title,lyrics\nOne,cold, and thin", "quotes"),
        ("a.csv", b'title,lyrics\nOne,"cold\nTwo,thin', "quote"),
    ],
)
def test_a_bad_file_names_the_cause(tmp_path, name, content, cause):
    (path := tmp_path / name).write_bytes(content)
    with pytest.raises(BadRequestError, match=cause):
        read_songs(path)


def test_cleaning_accounts_for_every_line():
    song = "[Hook]\nmera dil zaroori hai\nmeraa dil jaruri hai\nla la la\nरात बहुत लंबी है"
    remix = "mera dil zaruri hai\nraat bahut lambi hai\nnaya saal aaya"
    lyrics = clean([Text(song), Text(remix), Text("we drive all night long")], "hi")
    assert [" ".join(line.words) for line in lyrics.lines] == [
        "mera dil zaruri hai",
        "raat bahut lambi hai",
    ]
    assert lyrics.removed == {
        "headers": 1,
        "other_language": 1,
        "repeated_songs": 3,
        "repeated_lines": 1,
        "sounds": 1,
    }


def test_a_line_is_heard_with_or_without_its_g():
    heard = clean([Text("The thing keeps running\nWe were jumpin' high")], "en").heard
    assert {
        words_of("The thing keeps runnin'", "en"),
        words_of("We were jumping high", "en"),
    } <= heard


def test_a_general_text_in_another_language_is_refused(rapback, lyrics):
    with pytest.raises(BadRequestError, match=r"no lines in en.*another language"):
        rapback("corpus", lyrics / "few.txt", "--against", lyrics / "hi.txt")


def test_english_words_in_hindi_lyrics_keep_their_spelling():
    assert words_of("Meraa dil, I love you", "hi") == ("mera", "dil", "i", "love", "you")


def test_the_report_counts_before_cleaning_and_scores_by_the_formula(rapback, tmp_path):
    things = ["cat", "dog", "hat", "car", "bed"]
    (folder := tmp_path / "songs").mkdir()
    (folder / "2001 a.txt").write_text("".join(f"My {thing} my rules\n\n" for thing in things))
    (folder / "2003 b.txt").write_text("[Hook]\nmy cat my rules")
    (general := tmp_path / "news.txt").write_text(
        "".join(f"the rules on my {thing} say rules rules rules\n" for thing in things)
    )
    report = json.loads(rapback("corpus", folder, "--against", general, "--json"))
    assert [report[key] for key in ("songs", "lines", "words", "distinct_words")] == [2, 7, 25, 8]
    assert report["kept"]["words"] == 20
    assert report["songs_per_year"] == {"2001": 1, "2003": 1}
    assert report["most_characteristic"] == {"my": round(math.log((10 / 20) / (5 / 45)), 2)}
    assert report["least_characteristic"] == {"rules": round(math.log((5 / 20) / (20 / 45)), 2)}
    assert "Most characteristic: rules" in rapback("corpus", folder)


def test_the_plot_has_a_column_a_year():
    assert plot({1998: 4, 2000: 1}, height=2).splitlines() == ["4 │█", "  │█ ▄", "   1998"]
