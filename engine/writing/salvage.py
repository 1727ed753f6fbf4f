"""Choosing the most lines of a faulty verse that can stay as they are."""

from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from itertools import combinations
from statistics import median

from rapback.engine.hearing.suggestions import suggest
from rapback.engine.judging import manners
from rapback.engine.sound.language import Language, Sound
from rapback.engine.sound.languages import get_language
from rapback.engine.writing.form import Form, scans, within
from rapback.engine.writing.verifier import syllables, verify_some

Surprises = Callable[[Mapping[int, str]], Mapping[int, float]]
"""Takes a stanza's lines, and says how odd each one's ending is, in nats."""

_SUGGESTIONS = 24
_MOST_ODD = 40


def salvage(
    form: Form,
    lines: Mapping[int, str],
    held: Mapping[int, str],
    surprises: Surprises = lambda lines: {},
) -> dict[int, str]:
    """Give `held`, and the largest set of the other lines that keeps the form beside it."""
    kept = dict(held)
    for span in form.spans():
        chosen = _stanza(form.alone(span), within(span, lines), within(span, held), surprises)
        kept |= {span.start + at: line for at, line in chosen.items()}
    return kept


def rhymes_for(form: Form, key: str, sound: Sound) -> list[str]:
    """List everyday words that rhyme with this one and can end a line, commonest first."""
    language, pattern = form.language, form.meter.pattern

    def suits(word: str) -> bool:
        other = language.sounds(word)[0]
        start = len(pattern) - len(other.stress)
        lands = not pattern or (start >= 0 and scans(other.stress, pattern, start))
        return lands and other.rhymes_with(sound) and not language.is_weak(word)

    return list(filter(suits, _suggestions(language, key)))


@lru_cache(maxsize=1024)
def _suggestions(language: Language, key: str) -> list[str]:
    plain = get_language(language.code)
    found = suggest(key, language, plain, manners.is_clean_word, _SUGGESTIONS)
    return [*found.perfect, *found.slant]


def _stanza(
    form: Form, lines: Mapping[int, str], held: Mapping[int, str], surprises: Surprises
) -> dict[int, str]:
    def agree(*positions: int) -> bool:
        return not verify_some(form, {**{at: lines[at] for at in positions}, **held}).faults

    free = [at for at in lines if at not in held and at not in form.given]
    if not agree(*free):
        sound = [at for at in free if agree(at)]
        quarrels = {frozenset(pair) for pair in combinations(sound, 2) if not agree(*pair)}
        odd = surprises({**lines, **held}) if quarrels else {}
        worth = _worth(form, {at: lines[at] for at in sound}, odd)
        free = sorted(_best_set(worth, quarrels), key=lambda at: -worth[at])
        # Lines can agree in pairs and not as a whole, where a word has two pronunciations.
        if not agree(*free):
            ranked, free = free, []
            for at in ranked:
                free += [at] * agree(*free, at)
    return {at: lines[at] for at in free}


def _worth(form: Form, lines: Mapping[int, str], surprise: Mapping[int, float]) -> dict[int, float]:
    """Count a line as one. Ties go to the easy rhyme, the natural line, the earlier one."""
    heard = {at: verify_some(form, {at: line}).readings[at] for at, line in lines.items()}
    usual = median(map(syllables, heard.values())) if heard else 0
    worth = {}
    for at, sounds in heard.items():
        partners = form.scheme.count(form.scheme[at]) - 1
        stuck = len(rhymes_for(form, form.keys(lines[at])[-1], sounds[-1])) < min(partners, 4)
        odd = min(2 * max(abs(syllables(sounds) - usual) - 1, 0) + surprise.get(at, 0), _MOST_ODD)
        worth[at] = 1 - 1e-2 * stuck - 1e-4 * odd - 1e-7 * at
    return worth


def _best_set(worth: Mapping[int, float], quarrels: set[frozenset[int]]) -> tuple[int, ...]:
    """Find the worthiest set in which no two quarrel. Exact, since a stanza is short."""
    foes = {at: {other for other in worth if {at, other} in quarrels} for at in worth}

    @cache
    def best(left: frozenset[int]) -> tuple[float, tuple[int, ...]]:
        if not left:
            return 0, ()
        at = min(left)
        total, chosen = best(left - {at} - foes[at])
        taken = total + worth[at], (at, *chosen)
        return max(taken, best(left - {at})) if foes[at] & left else taken

    return best(frozenset(worth))[1]
