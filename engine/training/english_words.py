"""Compiling the English lexicon from the project's verses and from word frequencies."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from tokenizers import Tokenizer

from rapback.engine.judging import manners
from rapback.engine.sound.english.language import english

_COMMON = 32_000
# `endings` for words that end no line of the verses.
_SEEN, _UNSEEN = 0.4, 0.03
# No sentence stops on these, though the verses may let one slip.
_NEVER_LAST = frozenset(
    "a an the and or but nor of my your our their its than if as i i'm i've i'll i'd he she we "  # noqa: SIM905
    "they it's he's she's that's you're we're they're you've we've there's whose per via oh "
    "it was been".split()
)


def write_words(lines: Iterable[str], tokenizer: Tokenizer, path: Path) -> None:
    """Write a row a word: its usual spelling, and how many lines it ends."""
    language = english()
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    endings: Counter[str] = Counter()
    for line in lines:
        words = language.words(line)
        endings[words[-1].key] += 1
        for word in words:
            spelling = line[word.start : word.end]
            # A line's first capital, or one after a question, says nothing of the word.
            opens = not word.start or line[word.start - 2] == "?"
            spellings[word.key][spelling.lower() if opens else spelling] += not opens

    def is_a_name(word: str) -> bool:
        lower, capital = (len(tokenizer.encode(f" {form}").ids) for form in (word, word.title()))
        return capital < lower

    rows = {}
    for key in dict.fromkeys([*spellings, *language.vocabulary()[:_COMMON]]):
        if not language.in_dictionary(key) or not manners.is_clean_word(key):
            continue
        if key in spellings:
            spelling, weight = spellings[key].most_common(1)[0][0], endings[key] or _SEEN
        elif len(key) > 3 and not is_a_name(key):
            spelling, weight = key, _UNSEEN
        else:
            continue
        if spelling.replace("'", "").isalpha() and (len(key) > 1 or key in ("a", "i")):
            rows[spelling] = weight if _can_end(key) else 0
    path.write_text("".join(f"{word}\t{rows[word]}\n" for word in sorted(rows)), "utf-8")


def _can_end(key: str) -> bool:
    """Refuse words that a reader may say another way, or whose rhyme rests on a faint stress."""
    sound = english().sounds(key)[0]
    vowel = sound.rhyme.removesuffix(" Z")
    faint = sound.stress.endswith("2" if vowel == "IY" else "12") and vowel in ("IY", "OW", "UW")
    unstressed = not sound.stress.strip("0")
    return not (key in _NEVER_LAST or english().is_heteronym(key) or faint or unstressed)
