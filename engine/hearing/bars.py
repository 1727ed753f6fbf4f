"""A line of verse, as words and sounds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rapback.engine.sound.language import Language, Sound, Word

_AD_LIB = re.compile(
    r"\((?:(?:yeah|yah?|yuh|yo|uh|huh|ayy?|hey|oh|ooh|woo|whoa|what|ha|okay|ok|skrrt|let's go)"
    r"\b[ ,!?-]*)+\)\W*$",
    re.IGNORECASE,
)


@dataclass
class Bar:
    text: str
    words: list[Word]
    keys: list[str]
    sounds: list[Sound]
    last: int
    """Which word carries the end rhyme: the last, but for an ad-lib in brackets."""

    def ending(self, language: Language, at: int) -> Sound:
        """Give the sound of the line as far as one of its words."""
        start = max(0, at - 3)
        return language.ending(self.keys[start : at + 1], self.sounds[start : at + 1])


def read_bars(lines: Sequence[str], language: Language) -> list[Bar]:
    """Sound out each line that has a word to say."""
    bars = []
    for line in lines:
        if words := language.words(line):
            keys = [word.key for word in words]
            aside = _AD_LIB.search(line, max(0, len(line) - 60))
            said = sum(word.start < aside.start() for word in words) if aside else 0
            bars.append(Bar(line, words, keys, language.reading(keys), (said or len(words)) - 1))
    return bars
