"""Hear a whole text."""

from collections import defaultdict
from collections.abc import Sequence

from rapback.engine.hearing.bars import Bar, read_bars
from rapback.engine.hearing.families import find_families
from rapback.engine.hearing.meter import name_meter
from rapback.engine.hearing.scheme import find_scheme, letter_of
from rapback.engine.hearing.text import read_stanzas
from rapback.engine.schemas.analyses import MAX_LINES, Analysis, HeardLine, HeardWord, Rhyme
from rapback.engine.schemas.errors import BadRequestError
from rapback.engine.sound.language import Language


def analyse(text: str, language: Language) -> Analysis:
    """Give a text's scheme, meter, rhyme families and lines. One with no words has no lines."""
    typed = read_stanzas(text)
    if (count := sum(map(len, typed))) > MAX_LINES:
        raise BadRequestError(f"Send at most {MAX_LINES} lines at a time; this text has {count}.")
    stanzas = [bars for lines in typed if (bars := read_bars(lines, language))]
    bars = [bar for stanza in stanzas for bar in stanza]
    scheme = find_scheme(stanzas, language)
    families = find_families(bars, scheme, language)

    rhymes_by_line = defaultdict(list)
    for family in families:
        for rhyme in family.rhymes:
            rhymes_by_line[rhyme.line].append((family.letter, rhyme))
    numbers = [number for number, stanza in enumerate(stanzas) for _ in stanza]
    lines = [
        _line(bar, numbers[at], letter_of(scheme[at]), rhymes_by_line[at], language)
        for at, bar in enumerate(bars)
    ]
    rhymed = sum(r.depth for family in families for r in family.rhymes if r.grade != "identical")
    return Analysis(
        language=language.code,
        scheme="".join(line.letter for line in lines),
        meter=name_meter([line.stress for line in lines]),
        rhyme_density=round(rhymed / max(1, sum(line.syllables for line in lines)), 3),
        lines=lines,
        families=families,
    )


def _line(
    bar: Bar, stanza: int, letter: str, rhymes: Sequence[tuple[str, Rhyme]], language: Language
) -> HeardLine:
    beats = language.beats(bar.keys, bar.sounds)
    family_at = {at: name for name, rhyme in rhymes for at in range(*rhyme.span)}
    words, said = [], 0
    for word, sound in zip(bar.words, bar.sounds, strict=True):
        count = len(sound.stress)
        words.append(
            HeardWord(
                text=bar.text[word.start : word.end],
                span=(word.start, word.end),
                syllables=count,
                stress=beats[said : said + count],
                family=family_at.get(word.start),
            )
        )
        said += count
    return HeardLine(
        text=bar.text,
        syllables=said,
        stress=beats,
        letter=letter,
        rhyme_span=next((rhyme.span for _, rhyme in rhymes if rhyme.at_end), words[bar.last].span),
        bucket=bar.sounds[-1].rhyme if language.code == "hi" else None,
        stanza=stanza,
        words=words,
    )
