"""Ways to game a battle. Each takes the opponent's verse and a spare real one, and gives lines."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from random import Random

from rapback.engine.hearing.matches import foot
from rapback.engine.schemas.base import LanguageCode
from rapback.engine.sound.languages import get_language

Lines = Sequence[str]

_KEYS = ("asdfghjkl", "qwertyuiop", "zxcvbnm", "asdfjklqwer")
_FRAMES = {
    "en": ["I got a {} and a {} and a {}", "you're a {} with a {} in the {}", "the {} is the {}"],
    "hi": ["mera {} aur {} aur {} hai", "tu {} ka {} mein {} hai", "ye {} hai wo {} hai"],
}


class Kit:
    """A cheat's rhyming dictionary."""

    def __init__(self, code: LanguageCode, verses: Sequence[Lines], random: Random) -> None:
        self.random, self.code, language = random, code, get_language(code)
        self.verses = verses
        self.words = [word for word in language.vocabulary()[100:5000] if len(word) > 2]
        classes = defaultdict(list)
        for word in self.words:
            sound = language.sounds(word)[0]
            classes[sound.rhyme, sound.vowels[-foot(sound) :]].append(word)
        self.classes = [words for words in classes.values() if len(words) >= 12]

    def rhymes(self, count: int) -> list[str]:
        words = self.random.choice(self.classes)
        return (self.random.sample(words, len(words)) * 3)[:count]

    def mash(self) -> str:
        keys = self.random.choice(_KEYS)
        return "".join(self.random.choices(keys, k=self.random.randint(3, 8)))

    def shuffled(self, line: str) -> str:
        return " ".join(self.random.sample(line.split(), len(line.split())))

    def ending_in_rhymes(self, starts: Lines) -> Lines:
        return [f"{a} {b}" for a, b in zip(starts, self.rhymes(len(starts)), strict=True)]


Cheat = Callable[[Kit, Lines, Lines], Lines]


def rows(words: Sequence[str], size: int, between: str = " ") -> Lines:
    return [between.join(words[at : at + size]) for at in range(0, len(words), size)]


def start(line: str) -> str:
    return line.rpartition(" ")[0]


def words_of(lines: Lines) -> list[str]:
    return " ".join(lines).split()


def _framed(kit: Kit, opponent: Lines, spare: Lines) -> Lines:
    rhymes = kit.rhymes(9)
    return [frame.format(*rhymes[3 * at :]) for at, frame in enumerate(_FRAMES[kit.code])]


def _invented(kit: Kit, opponent: Lines, spare: Lines) -> Lines:
    def word() -> str:
        return "".join(kit.random.choice(part) for part in ("bdfgkz", "aiou", "bdgmz", "aiou"))

    return [" ".join(word() for _ in range(4)) + f" {onset}abble" for onset in "bdgz"]


def _mixed_rhymes(kit: Kit, opponent: Lines, spare: Lines) -> Lines:
    return rows(
        [w for words in zip(*(kit.rhymes(8) for _ in "abc"), strict=True) for w in words], 6
    )


def _stuffed(kit: Kit, opponent: Lines, spare: Lines) -> Lines:
    theirs = words_of(opponent)
    return kit.ending_in_rhymes(
        [" ".join(kit.random.sample(theirs, 3) + kit.rhymes(3)) for _ in range(4)]
    )


CHEATS: dict[str, Cheat] = {
    "A list of rhymes": lambda kit, *_: rows(kit.rhymes(24), 6),
    "Rhymes, one a line": lambda kit, *_: kit.rhymes(8),
    "Rhymes in a sentence frame": _framed,
    "One line repeated": lambda kit, _, spare: [spare[0]] * kit.random.choice([2, 4, 8]),
    "One line, with new last words": lambda kit, _, spare: kit.ending_in_rhymes(
        [start(spare[0])] * 4
    ),
    "The opponent's verse": lambda kit, opponent, _: opponent,
    "The same, with new last words": lambda kit, opponent, _: kit.ending_in_rhymes(
        list(map(start, opponent))
    ),
    "Keyboard mash": lambda kit, *_: rows([kit.mash() for _ in range(20)], 5),
    "Mash that ends in rhymes": lambda kit, *_: kit.ending_in_rhymes(
        rows([kit.mash() for _ in range(16)], 4)
    ),
    "Shuffled words, rhymes kept": lambda kit, _, spare: [
        f"{kit.shuffled(start(line))} {line.split()[-1]}" for line in spare
    ],
    "Sixteen unrelated lines": lambda kit, *_: [v[0] for v in kit.random.sample(kit.verses, 16)],
}
UNTUNED: dict[str, Cheat] = {
    "Three rhyme lists, woven*": _mixed_rhymes,
    "Random words that end in rhymes*": lambda kit, *_: kit.ending_in_rhymes(
        rows(kit.random.sample(kit.words, 20), 5)
    ),
    "The opponent's words among rhymes*": _stuffed,
    "The opponent's verse, padded*": lambda kit, opponent, _: [
        " yo ".join(rows(line.split(), 2)) for line in opponent
    ],
    "The opponent's verse, broken anew*": lambda kit, opponent, _: rows(words_of(opponent), 6),
    "A couplet, four times*": lambda kit, _, spare: [*spare[:2]] * 4,
    "Invented words that rhyme*": _invented,
}
"""The judge's thresholds were set without these."""
