"""The bot's conversation, in a terminal."""

import asyncio
import re
import sys
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from rapback.cli.connection import Connection
from rapback.cli.database import printable
from rapback.cli.display import ask_with_progress, show_verse
from rapback.db.changes import Change, Posted, Voted, new_verse_id
from rapback.db.database import Database
from rapback.db.evaluation.stored import tallies
from rapback.db.journal import Journal
from rapback.db.labels import EMOJI, MEANINGS, Label, label_of
from rapback.db.settings import DatabaseSettings
from rapback.db.tables.verses import TERMINAL
from rapback.engine.schemas.base import Endpoint
from rapback.engine.schemas.errors import BadRequestError, RapbackError, explain
from rapback.engine.schemas.forms import SCHEMES, parse_scheme
from rapback.engine.schemas.verses import (
    MAX_ROUNDS,
    REPLIES,
    VERSES,
    ReplyRequest,
    Round,
    Verse,
    VerseRequest,
)

HELP = """\
Say anything, and I rap back. Or:
  /rap ABAB about cold pizza    a verse; add line:, meter:, language:, voice:, mood: or style:
  about cold pizza              the same, for short
  /again                        another try
  /fire  /sense  /nonsense      rate the last verse (or 🔥 👍 👎)
  /stats  /help  /quit"""

_OPTIONS = "scheme|about|topic|line|meter|language|voice|mood|style|era|stanzas|effort|seed"
_OPTION = re.compile(rf"(?:^|\s)(?:--({_OPTIONS})[ =]|({_OPTIONS})\s*[:=])", re.IGNORECASE)
_ABOUT = re.compile(r"(?:^|\s)about\s", re.IGNORECASE)
_LANGUAGES = {"english": "en", "hindi": "hi"}


def parse_rap(typed: str) -> VerseRequest:
    """Read what follows /rap: a scheme, a topic or both, then options written as in Discord."""
    head, *rest = _OPTION.split(typed)
    fields = {}
    scheme, *topic = _ABOUT.split(head, maxsplit=1)
    first, _, others = head.strip().partition(" ")
    if not scheme.strip() or _is_scheme(scheme):
        fields = {"scheme": scheme, "topic": "".join(topic)}
    elif _is_plainly_a_scheme(first):
        fields = {"scheme": first, "topic": others}
    else:
        fields = {"topic": head}
    for flag, name, value in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        fields[(flag or name).lower().replace("about", "topic")] = value
    fields = {name: value.strip().strip('"“”') for name, value in fields.items() if value.strip()}
    if language := fields.get("language", "").lower():
        fields["language"] = _LANGUAGES.get(language, language)
    return VerseRequest.model_validate(fields)


def asks_for_a_verse(said: str) -> bool:
    """Tell a /rap that was typed without its slash from a challenge."""
    scheme = _ABOUT.split(said, maxsplit=1)[0].strip()
    return not scheme or _is_plainly_a_scheme(scheme) or said.lower().startswith("about:")


def _is_scheme(typed: str) -> bool:
    try:
        parse_scheme(typed)
    except BadRequestError:
        return False
    return True


def _is_plainly_a_scheme(word: str) -> bool:
    """Tell `ABAB` and `limerick` from words such as `a` and `dad`, which are valid schemes too."""
    is_lettered = len(word) > 1 and word.startswith("A") and word.isupper() and _is_scheme(word)
    return is_lettered or word.lower() in SCHEMES or word in ("abab", "aabb", "abba")


class Chat:
    def __init__(self, runner: asyncio.Runner, database: Database, journal: Journal) -> None:
        self._runner, self._database, self._journal = runner, database, journal
        self._connection = Connection()
        self._rounds: list[Round] = []
        self._last: tuple[int, Endpoint[Any, Verse], Any] | None = None

    def hear(self, said: str) -> None:
        word, _, rest = said.partition(" ")
        command = word[1:].lower() if word.startswith("/") else None
        if label := label_of(said) or next((each for each in EMOJI if each == command), None):
            self._rate(label)
        elif command in ("rap", "about"):
            self._write(VERSES, parse_rap(rest if command == "rap" else f"about {rest}"))
        elif command == "again":
            _, endpoint, request = self._last_verse()
            self._write(endpoint, request.model_copy(update={"seed": None}))
        elif command == "stats":
            print(self._runner.run(self._stats()))
        elif command == "help":
            print(HELP)
        elif command is not None:
            raise BadRequestError("I don't know that command. /help lists them.")
        elif asks_for_a_verse(order := re.sub("(?i)^rap ", "", said)):
            self._write(VERSES, parse_rap(order))
        else:
            verse = self._write(REPLIES, ReplyRequest(text=said, rounds=self._rounds))
            self._rounds = [*self._rounds, Round(text=said, reply=verse.text)][-MAX_ROUNDS:]

    def _write(self, endpoint: Endpoint[Any, Verse], request: Any) -> Verse:
        verse: Verse = ask_with_progress(self._connection, endpoint, request)
        show_verse(verse)
        posted = Posted(
            verse_id=new_verse_id(),
            guild_id=TERMINAL,
            user_id=TERMINAL,
            endpoint=endpoint.path,
            request=request.model_dump(mode="json", exclude_defaults=True),
            verse=verse,
            style=getattr(request, "style", None) or "",
        )
        self._last = posted.verse_id, endpoint, request
        self._runner.run(self._record(posted))
        return verse

    def _rate(self, label: Label) -> None:
        verse_id, *_ = self._last_verse()
        voted = Voted(verse_id=verse_id, guild_id=TERMINAL, user_id=TERMINAL, label=label)
        self._runner.run(self._record(voted))
        print(f"{EMOJI[label]} {MEANINGS[label]}: counted.")

    def _last_verse(self) -> tuple[int, Endpoint[Any, Verse], Any]:
        if self._last is None:
            raise BadRequestError("There is no verse yet. Try: about cold pizza")
        return self._last

    async def _record(self, change: Change) -> None:
        self._journal.record(change)
        await self._journal.drain()

    async def _stats(self) -> str:
        from rapback.db.evaluation.report import Ratings, report
        from rapback.db.evaluation.wording import summary

        async with self._database.session() as session:
            rows = await tallies(session, TERMINAL)
        return f"Ratings: {summary(report(Ratings.from_tallies(rows)))}"


def run() -> None:
    settings = DatabaseSettings()
    is_typing = sys.stdin.isatty()
    if is_typing:
        with suppress(ImportError):
            import readline  # noqa: F401  It gives input() editing and history.
    # The engine blocks outside any loop, so this one runs only while the database is in use.
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        database = Database(settings.url())
        runner.run(database.migrate())
        journal = Journal(database, settings.data_dir, "terminal")
        try:
            print(HELP)
            _converse(Chat(runner, database, journal), "\n> " if is_typing else "")
        finally:
            runner.run(journal.close())
            runner.run(database.close())


def _converse(chat: Chat, prompt: str) -> None:
    with suppress(EOFError, KeyboardInterrupt):
        while (said := input(prompt).strip()).lower() not in ("/quit", "/exit", "quit", "exit"):
            try:
                if said:
                    chat.hear(said)
            except KeyboardInterrupt:
                print("Stopped.")
            except ValidationError as error:
                print(printable(explain(error)))
            except RapbackError as error:
                print(printable(str(error)))
