"""What the words around a word say of its sound: weak words, and live as against live."""

from collections.abc import Sequence

from rapback.engine.sound.language import Sound


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_BEFORE_NOUN = _set(
    "a an the my your his her its our their thy this these those every each no some any another "
    "of in on at by for from with into like new old big good bad broken world cold single one"
)
_BEFORE_VERB = _set(
    "to i you we they he she who will would can could shall should may might must do does did "
    "don't didn't doesn't won't can't cannot couldn't wouldn't i'll you'll we'll they'll he'll "
    "she'll let's let gonna wanna gotta finna tryna imma please never always long"
)
_BEFORE_PARTICIPLE = _set(
    "have has had i've you've we've they've haven't hasn't hadn't was were is are be been being "
    "i'm we're you're they're it's well already get got"
)
_BEFORE_ADJECTIVE = _set("so too very how stay go going goes went it play playing stream streaming")
_OBJECTS = _set("a an the my your his her our their me him us them it up down")
_PAST = _set("yesterday ago last once was were had said")
WEAK = _set(
    "a an the my your his her its our their thy of in on at by for from with to as and or but nor "
    "if than that i you we they he she it me him us them 'em em ya thee thou ye who am is are was "
    "were be been do does did have has had hath doth will would can could shall should may "
    "must i'm i'll i've i'd you're you'll you've we're we'll they're he's she's it's that's "
    "'tis so this there when what up 'n n o"
)
"""Words of one syllable that speech leaves unstressed."""

# A word, then a phone that only its noun or adjective has, one that only its verb has, and the
# one to expect when nothing tells.
_BY_PHONE = {
    word: (noun, verb, usual)
    for words, noun, verb, usual in (
        ("live", "AY1", "IH1", "IH1"),
        ("lives", "AY1", "IH1", "AY1"),
        ("wind winds", "IH1", "AY1", "IH1"),
        ("tear tears", "IH1", "EH1", "IH1"),
        ("wound", "UW1", "AW1", "UW1"),
        ("bow bows sow", "OW1", "AW1", "AW1"),
        ("row rows", "OW1", "OW1", "OW1"),
        ("dove", "AH1", "OW1", "AH1"),
        ("bass", "EY1", "EY1", "EY1"),
        ("lead leads read", "IY1", "IY1", "IY1"),
        ("minute", "IH1", "IH1", "IH1"),
        ("close use abuse excuse house", "S", "Z", "S"),
    )
    for word in words.split()
}
# The noun is stressed at its start, and the verb later.
_BY_STRESS = _set(
    "addict address attribute combat compact compound compress conduct conflict console content "
    "contest contract contrast converse convert convict decrease defect desert digest discount "
    "entrance escort exploit export extract impact implant import incline increase insert insult "
    "invalid object perfect permit pervert present proceed produce progress project protest rebel "
    "recall record refund refuse reject research resume subject survey suspect transfer transport "
    "upset"
)


def is_heteronym(key: str) -> bool:
    """Say whether a word's sound depends on its sense."""
    return key in _BY_PHONE or key in _BY_STRESS or key.removesuffix("s") in _BY_STRESS


def fitting(keys: Sequence[str], at: int, sounds: Sequence[Sound]) -> list[Sound]:
    """Keep the sounds of a heteronym that suit the words around it."""
    key, role = keys[at], _role(keys, at)
    if key == "read":
        before = keys[at - 1] if at else ""
        past = before in _BEFORE_PARTICIPLE or before in ("he", "she")
        past = past or (before in ("i", "you", "we", "they") and not _PAST.isdisjoint(keys))
        fit = [sound for sound in sounds if ("EH" if past else "IY") in sound.vowels]
    elif key in _BY_PHONE:
        noun, verb, usual = _BY_PHONE[key]
        phone = {"noun": noun, "verb": verb}.get(role, usual)
        fit = [
            sound
            for sound in sounds
            if (phone in sound.phones if phone.endswith("1") else sound.phones.endswith(phone))
        ]
    else:
        fit = [sound for sound in sounds if role and (sound.stress[0] == "1") == (role == "noun")]
    return fit or list(sounds)


def _role(keys: Sequence[str], at: int) -> str:
    before = keys[at - 1] if at else ""
    after = keys[at + 1] if at + 1 < len(keys) else ""
    if before in _BEFORE_VERB:
        return "verb"
    if any(before in cues for cues in (_BEFORE_NOUN, _BEFORE_PARTICIPLE, _BEFORE_ADJECTIVE)):
        return "noun"
    return "verb" if after in _OBJECTS else ""
