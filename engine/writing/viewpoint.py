"""Keeping an English verse to one speaker. Loose bars are written apart, so they can disagree."""

from collections.abc import Sequence

_I = frozenset({"i", "i'm", "i've", "i'll", "i'd", "me", "my", "mine"})
_HE = frozenset({"he", "he's", "he'll", "he'd", "him", "his"})
_SHE = frozenset({"she", "she's", "she'll", "she'd", "her"})
_INTRODUCTIONS = {("i'm", article) for article in ("a", "an", "the")}


def strangers(lines: Sequence[Sequence[str]]) -> frozenset[str]:
    """Give the pronouns that would point at no one after these lines, the verse's first.

    >>> "he" in strangers([["i'm", "a", "bear"]]), "she" in strangers([["my", "cat"], ["he"]])
    (True, True)
    """
    opener, said = lines[0], set().union(*lines)
    told = [person for person in (_HE, _SHE) if person & said]
    # The speaker has said who they are, so a "he" would be the same one again.
    if not told and tuple(opener[:2]) not in _INTRODUCTIONS:
        return frozenset()
    others = frozenset().union(*(person for person in (_HE, _SHE) if person not in told))
    is_narrated = not (_HE | _SHE).isdisjoint(opener) and _I.isdisjoint(said)
    return others | _I if is_narrated else others
