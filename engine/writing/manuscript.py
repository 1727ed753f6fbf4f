"""Reading the verse that is to be repaired: its lines, and how its stanzas fall."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from rapback.engine.hearing.bars import read_bars
from rapback.engine.hearing.scheme import find_scheme
from rapback.engine.hearing.text import read_stanzas, strip_markup
from rapback.engine.schemas.errors import BadRequestError
from rapback.engine.schemas.forms import MAX_LINES, SCHEMES, letter
from rapback.engine.schemas.repairs import RepairRequest
from rapback.engine.schemas.verses import MAX_LINE, MAX_STANZAS
from rapback.engine.sound.language import Language
from rapback.engine.writing.challenge import is_invisible


@dataclass(frozen=True)
class Manuscript:
    lines: list[str]
    size: int
    """Lines in a stanza. A lone stanza may lack its last ones."""
    notes: list[str]

    @property
    def stanzas(self) -> int:
        return max(len(self.lines) // self.size, 1)


def read_manuscript(request: RepairRequest) -> Manuscript:
    """Refuse a text that fits no form. Quick enough to call before queueing."""
    if (rows := request.text.count("\n")) > 4 * MAX_LINES * MAX_STANZAS:
        raise BadRequestError(f"That text has {rows + 1:,} rows: send one verse at a time.")
    blocks, notes = _blocks(request), []
    wanted = len(request.scheme or "")
    untitled = wanted and sum(map(len, blocks)) % wanted == 0
    if len(blocks) > 1 and len(blocks[0]) == 1 and not untitled:
        blocks, notes = blocks[1:], ["I took your first row for a title, and left it out."]
    lines = ["".join(c for c in line if not is_invisible(c)) for block in blocks for line in block]
    if not lines or (len(lines) == 1 and not wanted):
        raise BadRequestError("Give a verse of two lines or more: a line a row, or with / between.")
    even = len(set(map(len, blocks))) == 1 and len(blocks) <= MAX_STANZAS
    script = Manuscript(lines, wanted or (len(blocks[0]) if even else len(lines)), notes)
    if script.size > MAX_LINES or script.stanzas > MAX_STANZAS:
        raise BadRequestError(
            f"A verse has up to {MAX_STANZAS} equal stanzas of up to {MAX_LINES} lines: "
            f"these {len(lines)} lines need another scheme, or sending in parts."
        )
    if len(lines) % script.size and (len(lines) > script.size or request.redo):
        raise BadRequestError(
            f"{request.scheme} takes {script.size} lines a stanza, and this verse has "
            f"{len(lines)}: give a scheme with a letter for each line."
        )
    if request.redo and request.redo > len(lines):
        raise BadRequestError(f"There is no line {request.redo}: the lines are 1 to {len(lines)}.")
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE:
            raise BadRequestError(f"Line {number} is over {MAX_LINE} characters: break it up.")
    return script


def nearest_scheme(script: Manuscript, language: Language) -> str:
    """Give the scheme that is heard, if it leaves no line out; else the likest common one."""
    size = script.size
    stanzas = [script.lines[at : at + size] for at in range(0, len(script.lines), size)]
    heard = [
        find_scheme([bars], language)
        for lines in stanzas
        if len(bars := read_bars(lines, language)) == size
    ]
    whole = [letter(each) for each in heard if all(each.count(one) > 1 for one in each)]
    return max(
        [*whole, *_common(size)], key=lambda scheme: sum(_likeness(scheme, h) for h in heard)
    )


def _blocks(request: RepairRequest) -> list[list[str]]:
    if request.redo and request.scheme:
        rows = [line for row in request.text.splitlines() if (line := strip_markup(row))]
        # The rows of a whole verse must all come back, even one that looks like a heading.
        if len(rows) % len(request.scheme) == 0:
            return [rows]
    return read_stanzas(request.text)


def _common(size: int) -> list[str]:
    """Couplets, then quatrains that cross and that enclose. An odd last line joins a couplet."""
    couplets = [min(at // 2, size // 2 - 1) for at in range(size)]
    quatrains = [
        [(at // 4, shape[at % 4]) for at in range(size)]
        for shape in ("ABAB", "ABBA")
        if size % 4 == 0
    ]
    named = [scheme for scheme in (SCHEMES["limerick"], SCHEMES["sonnet"]) if len(scheme) == size]
    return [letter(couplets), *map(letter, quatrains), *named, "A" * size]


def _likeness(scheme: str, heard: Sequence[int]) -> int:
    pairs = combinations(range(len(scheme)), 2)
    return sum((scheme[a] == scheme[b]) == (heard[a] == heard[b]) for a, b in pairs)
