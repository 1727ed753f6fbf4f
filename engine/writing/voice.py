"""A voice is a named writer."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass

from rapback.engine.schemas.base import LanguageCode
from rapback.engine.schemas.verses import VoiceInfo
from rapback.engine.writing.brief import Brief
from rapback.engine.writing.form import Form, Rhyme


@dataclass(frozen=True)
class Written:
    lines: list[str]
    voice: str
    model: str
    """Who really wrote it, since one voice may hand the work to another."""
    near: frozenset[Rhyme] = frozenset()
    """The rhymes for which no perfect partner could be had."""
    notes: tuple[str, ...] = ()


class Voice(ABC):
    """Cheap to make: a voice loads its model when it is warmed or first writes."""

    info: VoiceInfo

    @abstractmethod
    def write(self, form: Form, brief: Brief) -> Written:
        """Write a verse that keeps the form and the bot's manners, or raise `ImpossibleError`."""

    def fill(self, form: Form, brief: Brief, kept: Mapping[int, str]) -> Written:
        """Write around lines that keep the whole form, and that stay unless no verse has them."""
        from rapback.engine.writing.gaps import fill_gaps

        return fill_gaps(self, form, brief, kept)

    def speaking(self, language: LanguageCode) -> "Voice":
        """Give this voice in a language, if it has more than one."""
        return self

    def warm(self) -> None:  # noqa: B027 - a voice may have nothing to load
        """Load whatever the first verse would otherwise wait for."""
