"""`rapback corpus`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from rapback.cli.options import AsJson, Column, Language, LyricsPath

app = typer.Typer()


@app.command()
def corpus(
    path: LyricsPath,
    language: Language = None,
    column: Column = None,
    against: Annotated[
        Path | None, Option(help="General text to compare words with, instead of wordfreq.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Count a corpus of lyrics, and find the words that set it apart."""
    import json
    from dataclasses import asdict

    from rapback.engine.corpus import report
    from rapback.engine.corpus.files import read_songs
    from rapback.engine.corpus.lyrics import REMOVALS, clean, read_reference

    songs = read_songs(path, column)
    lyrics = clean(songs, language)
    general = read_reference(against, lyrics.language) if against else None
    typed, kept = asdict(report.count_typed(songs)), asdict(report.count_kept(lyrics))
    years = report.songs_per_year(songs)
    most, least = report.characteristic_words(lyrics, general)
    if as_json:
        cleaning = {"language": lyrics.language, "removed": lyrics.removed, "kept": kept}
        words = {"most_characteristic": most, "least_characteristic": least}
        print(json.dumps(typed | cleaning | {"songs_per_year": years} | words))
        return
    print(f"{'Language: ' + lyrics.language:<16}{'As typed':>12}{'Cleaned':>12}")
    for name in typed:
        print(f"{name.replace('_', ' ').capitalize():<16}{typed[name]:>12,}{kept[name]:>12,}")
    print("\nRemoved")
    for cause, count in lyrics.removed.items():
        print(f"{count:>9,}  {REMOVALS[cause]}")
    if years:
        print(f"\nSongs per year\n{report.plot(years)}")
    for title, scores in (("Most", most), ("Least", least)):
        listed = ", ".join(f"{word} {score:+.1f}" for word, score in scores.items())
        print(f"\n{title} characteristic: {listed or 'too few words are used five times'}")
