"""What a guest's line must be, besides in form. The local search can write no other kind."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import cache

from rapback.engine.judging import manners
from rapback.engine.schemas.forms import MAX_SYLLABLES
from rapback.engine.schemas.verses import MAX_LINE
from rapback.engine.sound.english.pronounce import is_known
from rapback.engine.sound.hindi.spelling import spellings
from rapback.engine.sound.languages import detect_language, get_language
from rapback.engine.writing.brief import Brief
from rapback.engine.writing.form import Form
from rapback.engine.writing.verifier import syllables

LANGUAGES = {"en": "English", "hi": "Hindi in Roman letters"}
UNFIT = "is not fit to post: write a clean, friendly one"

_FEWEST_SYLLABLES = 5
_BLOCK = 4
_PLAIN = re.compile(r"[A-Za-zÀ-ÿ0-9 '\",.!?;:()$%&…–—-]+")
_ADDRESS = re.compile(r"\w\.[A-Za-z]{2}|\d{7}")


class Screen:
    def __init__(self, form: Form, brief: Brief, held: Mapping[int, str]) -> None:
        self._form, self._brief, self._held = form, brief, held
        self._said = [form.keys(line) for line in brief.said]
        # Drafts share lines, and the manners model is the slow part.
        self._is_fit = cache(lambda *lines: manners.is_fit(lines, brief.blocked_words, True))

    def objections(self, lines: Mapping[int, str]) -> dict[int, str]:
        """Say what is wrong with each of the guest's lines that can't stand, by position."""
        code = self._form.language.code
        if detect_language("\n".join(line[:MAX_LINE] for line in lines.values())) != code:
            return dict.fromkeys(lines, f"must be in {LANGUAGES[code]}")
        wrong = {at: why for at, line in lines.items() if (why := self._objection(line))}
        wrong |= self._repeats({at: line for at, line in lines.items() if at not in wrong})
        plain = {at: line for at, line in lines.items() if at not in wrong}
        return wrong | dict.fromkeys(self.unfit(plain), UNFIT)

    def unfit(self, lines: Mapping[int, str]) -> set[int]:
        """Find the guest's lines that manners forbid, alone or beside their neighbours."""
        found: set[int] = set()
        for first in range(0, self._form.size, _BLOCK):
            block = range(first, first + _BLOCK)
            own = {at: lines[at] for at in block if at in lines}
            if not self._passes(block, own):
                rest = {at: line for at, line in own.items() if self._is_fit(line)}
                found |= own.keys() - (rest if self._passes(block, rest) else ())
        return found

    def _passes(self, block: Collection[int], own: Mapping[int, str]) -> bool:
        known = {**self._held, **own}
        beside = [known[at] for at in block if at in known]
        if own and len(beside) > len(own) and manners.objection("\n".join(beside)):
            return False
        return not own or self._is_fit(*own.values())

    def _objection(self, line: str) -> str | None:
        form = self._form
        if len(line) > MAX_LINE:
            return "is far too long"
        keys, code = form.keys(line), form.language.code
        unknown = [key for key in keys if not self._is_known(key)]
        # Manners can't hear what is in another script or tongue, or what lies behind an address.
        is_foreign = not keys or 3 * len(unknown) > len(keys)
        if is_foreign or not _PLAIN.fullmatch(line) or _ADDRESS.search(line):
            return f"must be plain words, in {LANGUAGES[code]}"
        if keys in self._said:
            return "has been used before: write a new one"
        if not form.meter.pattern and not form.length:
            count = syllables([form.language.sounds(key)[0] for key in keys])
            if not _FEWEST_SYLLABLES <= count <= MAX_SYLLABLES:
                return f"has {count} syllables, but should have about 10"
        if code != "en":
            return None
        if not all(map(manners.is_clean_word, keys)):
            return UNFIT
        # Form can't be promised on a guess at a word's sound.
        if guessed := [key for key in unknown if form.meter.pattern or key == keys[-1]]:
            return f"has '{guessed[0]}', which is not in my dictionary: use an everyday word"
        return None

    def _is_known(self, key: str) -> bool:
        language = self._form.language
        if language.code == "hi" and key in spellings():
            return True
        stems = (key, key.removesuffix("'s"), key.removesuffix("s"), re.sub("in$", "ing", key))
        is_taught = language.sounds(key) != get_language(language.code).sounds(key)
        return is_taught or any(map(is_known, stems))

    def _repeats(self, lines: Mapping[int, str]) -> Iterator[tuple[int, str]]:
        """The verifier hears a stanza at a time, so it would let a stanza come twice."""
        form, ends = self._form, dict[tuple[str, ...], int]()
        for at, line in [*self._held.items(), *sorted(lines.items())]:
            keys = form.keys(line)
            end = tuple(keys if keys[-1] in form.language.refrains else keys[-1:])
            if (first := ends.setdefault(end, at)) not in form.stanza(at) and at in lines:
                yield at, f"ends as line {first + 1} does: end it on another word"
