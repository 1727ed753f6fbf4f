"""A match against the bot, in a terminal."""

import json
import sys
from collections.abc import Mapping
from contextlib import redirect_stdout, suppress
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from rapback.cli.connection import Connection
from rapback.cli.database import printable
from rapback.cli.display import ask_with_progress, show_verse
from rapback.engine.schemas.errors import BadRequestError, ImpossibleError
from rapback.engine.schemas.judgements import JUDGEMENTS, SIDES, TITLES, Judgement, Side
from rapback.engine.schemas.matches import Match, check_verse
from rapback.engine.schemas.verses import REPLIES

_NAMES: dict[Side, str] = {"first": "You", "second": "rapback"}
_VERDICTS = {"first": "You win", "second": "rapback wins", None: "It's a draw"}


def play(match: Match, writing: Mapping[str, Any], as_json: bool) -> None:
    """Play until the match or the input ends. With `as_json`, only the record is on stdout."""
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        if sys.stdin.isatty():
            with suppress(ImportError):
                import readline  # noqa: F401  It gives input() editing and history.
            print("Type a verse, a bar a line, and end it with an empty line. /quit forfeits.")
        connection = Connection()
        try:
            # Input that runs out ends the match on the rounds so far.
            with suppress(EOFError):
                while not match.is_played:
                    _play_round(match, connection, writing)
        except KeyboardInterrupt:
            winner: Side | None = "second"
            print(f"\nYou forfeit in round {match.round}, so rapback wins.")
        else:
            winner = match.leader
            score = " to ".join(map(str, sorted(map(match.points, SIDES), reverse=True)))
            print(f"\n{_VERDICTS[winner]}, {score}.")
    if as_json:
        print(json.dumps(match.model_dump(exclude={"crowd"}) | {"winner": winner}))


def _play_round(match: Match, connection: Connection, writing: Mapping[str, Any]) -> None:
    topic = f", about {printable(match.topic)}" if match.topic else ""
    print(f"\nRound {match.round} of {match.rounds}{topic}")
    match.verses.append(_read_verse())
    try:
        request = match.reply_request().model_copy(update=dict(writing))
        verse = ask_with_progress(connection, REPLIES, request)
    except ImpossibleError as error:
        match.verses.pop()
        print(printable(str(error)))
        return
    show_verse(verse)
    match.verses.append(verse.text)
    match.judgements.append(judgement := connection.ask(JUDGEMENTS, match.judgement_request()))
    _show_scorecard(judgement)


def _read_verse() -> str:
    while True:
        try:
            check_verse(text := "\n".join(_read_lines()))
        except BadRequestError as error:
            print(error)
        else:
            return text


def _read_lines() -> list[str]:
    lines: list[str] = []
    while True:
        try:
            line = input("> " if sys.stdin.isatty() else "").strip()
        except EOFError:
            if lines:
                return lines
            raise
        if line.lower() in ("/quit", "/exit"):
            raise KeyboardInterrupt
        if line.strip("\ufeff"):
            lines.append(line)
        elif lines:
            return lines


def _show_scorecard(judgement: Judgement) -> None:
    table = Table("", *_NAMES.values(), box=None, pad_edge=False)
    cards = [judgement.card(side) for side in SIDES]
    for marks in zip(*(card.marks for card in cards), strict=True):
        cells = (f"{mark.points:2}/{mark.out_of} {'; '.join(mark.evidence)}" for mark in marks)
        table.add_row(TITLES[marks[0].criterion], *(Text(printable(cell)) for cell in cells))
    table.add_row("Total", *(f"{card.total:2}/100" for card in cards), style="bold")
    if any(card.faults for card in cards):
        table.add_row("Faults", *(Text(" ".join(card.faults)) for card in cards))
    Console().print("", table)
    print(f"{_NAMES[judgement.winner] + ': ' if judgement.winner else ''}{judgement.reason}")
