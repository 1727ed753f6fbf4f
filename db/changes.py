"""Things that happen to verses. Each can be applied twice without harm."""

import secrets
import time
from datetime import datetime
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, Field

from rapback.db.base import now
from rapback.db.labels import EMOJI, Kind, Label
from rapback.engine.schemas.verses import Verse


class Mark(NamedTuple):
    """One reaction, or one press of a rating button."""

    user_id: int
    emoji: str
    kind: Kind


def new_verse_id() -> int:
    """Number a verse that has no message. Negative, so as never to meet a message's ID."""
    return -(int(time.time() * 1000) << 20 | secrets.randbits(20))


class _Change(BaseModel):
    verse_id: int
    guild_id: int | None = None

    def after(self, marks: set[Mark]) -> set[Mark]:
        """Give the verse's marks once this has happened. It may reuse the set."""
        return marks


class Posted(_Change):
    type: Literal["posted"] = "posted"
    channel_id: int | None = None
    user_id: int | None
    endpoint: str
    request: dict[str, Any]
    verse: Verse
    style: str = ""
    blind: bool = False
    at: datetime = Field(default_factory=now)


class Deleted(_Change):
    type: Literal["deleted"] = "deleted"


class Reacted(_Change):
    type: Literal["reacted"] = "reacted"
    mark: Mark
    added: bool

    def after(self, marks: set[Mark]) -> set[Mark]:
        (marks.add if self.added else marks.discard)(self.mark)
        return marks


class Voted(_Change):
    type: Literal["voted"] = "voted"
    user_id: int
    label: Label

    def after(self, marks: set[Mark]) -> set[Mark]:
        marks -= {Mark(self.user_id, emoji, "button") for emoji in EMOJI.values()}
        marks.add(Mark(self.user_id, EMOJI[self.label], "button"))
        return marks


class Cleared(_Change):
    type: Literal["cleared"] = "cleared"
    emoji: str | None = None
    """None for every emoji."""

    def after(self, marks: set[Mark]) -> set[Mark]:
        return {m for m in marks if m.kind == "button" or self.emoji not in (None, m.emoji)}


class Reread(_Change):
    """All the reactions that Discord shows on the message."""

    type: Literal["reread"] = "reread"
    marks: set[Mark]

    def after(self, marks: set[Mark]) -> set[Mark]:
        return {mark for mark in marks if mark.kind == "button"} | self.marks


class Forgotten(_Change):
    type: Literal["forgotten"] = "forgotten"
    user_id: int

    def after(self, marks: set[Mark]) -> set[Mark]:
        return {mark for mark in marks if mark.user_id != self.user_id}


Change = Annotated[
    Posted | Deleted | Reacted | Voted | Cleared | Reread | Forgotten, Field(discriminator="type")
]
