"""Hindi words that can stand in for each other without changing a line's grammar."""

from collections.abc import Sequence

_ROWS = """
    tujhe tumhe tujhko tumko, tera tumhara, teri tumhari, tere tumhare, tujhse tumse, mujhe mujhko,
    dil man, hamesha sada, bina bin, par pe, desh vatan, dost yaar, sapna khwaab, sapnon khwaabon,
    baarish barsaat, saagar samundar, khuda rab, waqt samay, gham dukh, aasmaan gagan, sukoon chain,
    aankhon nigaahon
"""
SYNONYMS = {word: row.split() for row in _ROWS.split(",") for word in row.split()}
OPENERS = ("aaj", "ab")
"""Words that a line about oneself can start with, or do without."""


def plainest(keys: Sequence[str]) -> list[str]:
    """Give one wording for all that differ only in these ways."""
    bare = keys[1:] if len(keys) > 2 and keys[0] in OPENERS else keys
    return [SYNONYMS.get(key, [key])[0] for key in bare]
