"""English, as the rest of the engine asks for it."""

import re
from functools import cache

import pronouncing

from rapback.engine.sound.language import Language, Sound, Word


def sound_of(phones: list[str]) -> Sound:
    vowels = [at for at, phone in enumerate(phones) if phone[-1].isdigit()]
    anchor = max((at for at in vowels if phones[at][-1] != "0"), default=vowels[-1])
    bare = [phone.rstrip("012") for phone in phones]
    bare = [
        "AA" if phone == "AO" and bare[at + 1 : at + 2] != ["R"] else phone
        for at, phone in enumerate(bare)
    ]
    before = max((at for at in vowels if at < anchor), default=-1)
    return Sound(
        "".join(phones[at][-1] for at in vowels),
        " ".join(bare[anchor:]),
        " ".join(bare[before + 1 : anchor]),
        tuple(bare[at] for at in vowels),
    )


class English(Language):
    code = "en"

    def words(self, line: str) -> list[Word]:
        return [
            Word(found[0].lower().replace("’", "'"), *found.span())
            for found in re.finditer(r"\w+(?:['’]\w+)*", line)
        ]

    def sounds(self, key: str) -> tuple[Sound, ...]:
        entries = [entry.split("#")[0].split() for entry in pronouncing.phones_for_word(key)]
        spoken = [phones for phones in entries if any(phone[-1].isdigit() for phone in phones)]
        return tuple(dict.fromkeys(map(sound_of, spoken or [["AH1"]])))

    def nearness(self, one: Sound, other: Sound) -> float:
        if one.rhyme == other.rhyme:
            return 1.0
        return 0.5 if one.rhyme[:2] == other.rhyme[:2] else 0.0


@cache
def english() -> English:
    return English()
