"""What a verse is to say."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from rapback.engine.schemas.verses import Effort


@dataclass(frozen=True)
class Brief:
    topic: str | None = None
    challenge: str | None = None
    """The message to answer, cleaned."""
    mood: str | None = None
    style: str | None = None
    era: str | None = None
    said: tuple[str, ...] = ()
    """The bot's lines in earlier rounds, which it must not repeat."""
    blocked_words: tuple[str, ...] = ()
    effort: Effort = "normal"
    seed: int = 0
    report: Callable[[int, int], None] = lambda done, total: None
    """Told the lines done and in all, at every step. It raises to stop the work."""
    rough: Mapping[int, str] = field(default_factory=dict)
    """The user's lines that are being mended, by position, for a voice that can follow them."""
