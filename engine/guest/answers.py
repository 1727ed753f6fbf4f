"""Finding the verse in a chat model's answer."""

import re
from collections.abc import Collection
from itertools import chain

from rapback.engine.hearing.text import read_stanzas, strip_markup
from rapback.engine.schemas.verses import MAX_LINE
from rapback.engine.writing.challenge import spoken

_MOST_READINGS = 4
_MOST_ROWS = 1024
_LABEL = re.compile(
    r"^(?:(?i:line|bar) ?\d+(?: \([A-Z]\))? ?[:.)-]|\d+:|\(?[A-Z]\d?[:)]|\[[A-Z]\]) +"
)
_REMARK = re.compile(
    r"(?: *[(\[](?:[A-Z]\d?|\d+|[^()\[\]]{0,20}(?:syllables?|[Rr]hymes?)[^()\[\]]{0,30})[)\]]"
    r"| [-–—] (?:[A-Z]|\d+ syllables))$"
)
_ABOUT = r"(?:verse|rap|lines?|poem|stanza|couplet|limerick|quatrain|version|attempt|draft)"
_CHATTER = re.compile(
    rf"^(?:(?:sure|certainly|of course|okay|ok|alright|absolutely)\W+)?"
    rf"here(?:['’]s| is| are) (?:an?|the|your|my|\w+ lines) (?:\S+ ){{0,4}}{_ABOUT}\b"
    r"|^(?:sure|sure thing|certainly|of course|okay|absolutely|here you go|enjoy)\W*$"
    r"|^(?:let me know if|i hope (?:you (?:like|enjoy)|th\w+ (?:helps|meets|works))"
    r"|hope (?:you (?:like|enjoy)|th\w+ (?:helps|works))|would you like|feel free to|want me to"
    r"|note:|explanation:|\(.*\)$)|\d+ syllables|rhyme scheme|^line \d+ ",
    re.IGNORECASE,
)
_REFUSAL = re.compile(
    r"\bI(?: can ?not| can['’]t| won['’]t| will not|(?:['’]m| am) (?:unable|not able) to)"
    r" (?:(?:help|assist)(?: you)? with|comply|fulfill?"
    r"|(?:create|write|provide|generate|produce|do) (?:that|this|such|content))"
    r"|\bas an AI\b|\bI must decline",
    re.IGNORECASE,
)


def is_refusal(answer: str) -> bool:
    """Hear a refusal in plain words. A verse may hold the same words, but has rows to follow."""
    rows = answer.strip().splitlines()
    return bool(_REFUSAL.search(rows[0])) and not (len(rows) > 1 and rows[1].strip())


def readings(answer: str, size: int, held: Collection[int]) -> list[dict[int, str]]:
    """Give the likeliest ways to lay an answer's rows on a verse's lines, by position.

    A model may send the whole verse, or only the lines that it was asked to write.
    """
    blocks = _blocks(answer)
    rows = list(chain.from_iterable(blocks))
    layouts = [range(size), [at for at in range(size) if at not in held]]
    # Whole paragraphs first, since whatever else a model says is seldom inside one.
    found = [
        dict(zip(layout, run, strict=True))
        for layout in layouts[: 1 + bool(held)]
        for run in _runs(blocks, len(layout))
    ]
    if not found and len(rows) >= max(2, size / 2):
        starts = range(max(len(rows) - size, 0) + 1)
        found = [dict(enumerate(rows[start : start + size])) for start in starts[:_MOST_READINGS]]
    return found[:_MOST_READINGS]


def _runs(blocks: list[list[str]], size: int) -> list[list[str]]:
    # Stray rows add up to a verse by chance, so a paragraph of the right size comes first.
    if whole := [block for block in blocks if len(block) == size]:
        return whole
    runs = []
    for start in range(len(blocks)):
        run: list[str] = []
        for block in blocks[start : start + size]:
            if len(run := run + block) >= size:
                break
        runs += [run] * (len(run) == size)
    return runs


def _blocks(answer: str) -> list[list[str]]:
    rows = [row.strip()[: 4 * MAX_LINE] for row in answer.strip().splitlines()[:_MOST_ROWS]]
    if len(rows) > 1 and _is_bold(rows[0]) and not _is_bold(rows[-1]):
        rows = rows[1:]
    bare = (_REMARK.sub("", _LABEL.sub("", strip_markup(row))) for row in rows)
    verse = ("" if row.endswith(":") or _CHATTER.search(row) else row for row in bare)
    return [list(map(_tidy, block)) for block in read_stanzas("\n".join(verse))]


def _is_bold(row: str) -> bool:
    return bool(re.fullmatch(r"\*\*[^*]+\*\*", row))


def _tidy(row: str) -> str:
    """Take out emoji, and the quotes that wrap a line or a whole verse."""
    quotes = len(re.findall('["“”]', row))
    inner = quotes % 2 == 0 and not (row[0] in '"“' and row[-1] in '"”' and quotes == 2)
    marked = re.sub('["“”]', "\ue000", row) if inner else row
    return spoken(marked).replace("\ue000", '"').rstrip(" /\\")
