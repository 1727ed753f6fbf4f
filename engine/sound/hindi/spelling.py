"""One familiar spelling for all the ways of typing a Hindi word."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path

from rapback.engine.sound.hindi.outline import outline

TABLE = Path(__file__).with_name("spellings.txt")


def read_rows(path: Path) -> list[list[str]]:
    rows = path.read_text(encoding="utf-8").splitlines()
    return [row.split() for row in rows if row.strip() and not row.startswith("#")]


class Spellings:
    """Rows of a familiar spelling and its others, the commonest word first."""

    def __init__(self, rows: Iterable[Sequence[str]]) -> None:
        self.rows = list(rows)
        self._ranks = {word: rank for rank, row in enumerate(self.rows) for word in row}

    def __contains__(self, word: str) -> bool:
        """Say whether the songs use this very spelling for a Hindi word."""
        return word in self._ranks

    def familiar(self, word: str) -> str | None:
        """Respell a lower-case word, if it is a known one."""
        rank = self._ranks[word] if word in self else self._by_outline.get(outline(word))
        return None if rank is None else self.rows[rank][0]

    def share(self, word: str) -> float:
        """Estimate, by Zipf's law, how much of Hindi text is this very spelling."""
        if word not in self:
            return 0.0
        rank = self._ranks[word]
        return 0.12 / (rank + 8) * (1.0 if self.rows[rank][0] == word else 0.2)

    @cached_property
    def _by_outline(self) -> dict[str, int]:
        return {outline(row[0]): rank for rank, row in reversed(list(enumerate(self.rows)))}


@cache
def spellings() -> Spellings:
    return Spellings(read_rows(TABLE))
