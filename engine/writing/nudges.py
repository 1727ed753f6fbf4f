"""Saving an English line with a small change that keeps its meaning."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice

from rapback.engine.writing.form import Form, within
from rapback.engine.writing.verifier import verify_some

_MOST_TRIES = 40
_SHORT_FOR = {
    "I'm": "I am",
    "I'll": "I will",
    "you're": "you are",
    "you'll": "you will",
    "we're": "we are",
    "we'll": "we will",
    "they're": "they are",
    "don't": "do not",
    "can't": "cannot",
    "won't": "will not",
}
# These are not safe to undo: "it's" may be "it has".
_SHORTENED = {"it is": "it's", "that is": "that's", "there is": "there's", "until": "till"}
_FILLER = re.compile(
    r"^(?:and|oh|yeah|yo),? |\b(?:really|actually|literally|basically|totally) (?=\w)"
    r"|(?<!\bthe )\bvery (?=\w)",
    re.IGNORECASE,
)


def nudge(form: Form, lines: Mapping[int, str], kept: Mapping[int, str]) -> dict[int, str]:
    """Give `kept`, and each other line that two small changes or fewer bring into the form."""
    saved = dict(kept)
    for at in sorted(lines.keys() - kept.keys()) if form.language.code == "en" else ():
        span = form.stanza(at)
        stanza, others = form.alone(span), within(span, saved)
        once = list(_wordings(lines[at]))
        twice = islice((again for line in once for again in _wordings(line)), _MOST_TRIES)
        for line in dict.fromkeys([*once, *twice]):
            if not verify_some(stanza, others | {at - span.start: line}).faults:
                saved[at] = line
                break
    return saved


def _wordings(line: str) -> Iterator[str]:
    """Give the line with one change.

    >>> list(_wordings("I am very late"))
    ["I'm very late", 'I am late']
    """
    swaps = [*_SHORT_FOR.items(), *((long, short) for short, long in _SHORT_FOR.items())]
    # No one ends a clause on a contraction: "that's who I'm".
    changes = [
        (found, new)
        for old, new in [*swaps, *_SHORTENED.items()]
        for found in re.finditer(rf"(?i)\b{old}(?= \w)", line.replace("’", "'"))
    ]
    for found, new in [*changes, *((found, "") for found in _FILLER.finditer(line))]:
        before, after = line[: found.start()], new + line[found.end() :]
        if not new and re.search(r"(?i)\ban? $", before):
            continue
        yield before + (after[0].upper() + after[1:] if found[0][0].isupper() else after)
