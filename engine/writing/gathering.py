"""Gathering a stock: many lines with free ends, then other ends for them that make rhymes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

from rapback.engine.model.odds import Node, logprobs_of, rank_many
from rapback.engine.writing.bar import Bar
from rapback.engine.writing.beam import Hypothesis, Spread
from rapback.engine.writing.desk import Desk, varied
from rapback.engine.writing.draft import Draft, Reading
from rapback.engine.writing.goals import Heard
from rapback.engine.writing.sheet import LOOSE
from rapback.engine.writing.stock import Stocked

_SPREAD = Spread(0, noise=0.25, window=14.0, alike=((2, 0.08), (4, 0.02)))
_UNFINISHED = -3.0
"""A line is cut short if the log-probability of its break is lower."""
_EACH_ENDING = 3
"""How many lines are kept of those that end on one word."""
_OTHER_ENDS = 8
_UNLIKELY = -6.0
"""A line is tried with so many other last words, if their log-probability is above this."""
_DOUBT = 1.0
"""What a line is expected to lose for each nat by which its new last word is less likely."""


class _Variant(NamedTuple):
    guess: float
    source: Stocked
    word: int


class Gathering:
    def __init__(self, desk: Desk, held: Sequence[Node]) -> None:
        self._desk, self._held = desk, list(held)
        """The nodes that must stay in the cache until the lines have been varied."""
        self._before: dict[Bar, list[str]] = {}

    def openers(self, bars: dict[Bar, Draft], width: int) -> list[Stocked]:
        self._before |= {bar: [] for bar in bars}
        return self._write([Hypothesis(bar, draft.node, 0.0) for bar, draft in bars.items()], width)

    def bars(self, leads: Sequence[Draft], width: int) -> list[Stocked]:
        """Write loose bars that could follow these drafts."""
        desk, starts = self._desk, []
        marked = desk.decoder.feed([(lead.node, desk.lexicon.encode(LOOSE)) for lead in leads])
        for lead, (*_, node) in zip(leads, marked, strict=True):
            bar = desk.bar(lead, desk.goals.loose(lead.lines))
            self._before[bar] = lead.text[: max(1, desk.at)]
            starts.append(Hypothesis(bar, node, 0.0))
        return self._write(starts, width)

    def vary(
        self, openers: list[Stocked], bars: list[Stocked], known: Sequence[Heard], most: int
    ) -> tuple[list[Stocked], list[Stocked]]:
        """Add the same lines with other last words, where those would rhyme with a good line.

        Each costs the model one token, where a fresh line would cost ten.
        """
        lexicon = self._desk.lexicon
        sources = varied(_ranked(openers + bars), 2 * most, lambda one: one.line.stem, 1)
        written = {(one.line.stem, one.line.words[-1]) for one in openers + bars}
        variants = [
            variant
            for variant in self._variants(sources)
            if (variant.source.line.stem, variant.word) not in written
        ]
        families: defaultdict[int, list[_Variant]] = defaultdict(list)
        as_written = [_Variant(one.score, one, one.line.words[-1]) for one in openers + bars]
        for variant in sorted(as_written + variants, key=lambda variant: -variant.guess):
            families[lexicon.rhymes[variant.word]].append(variant)
        wanted = lexicon.having_rhymes([line.sounds[-1] for line in known])
        best = max((one.score for one in sources), default=0.0)

        def worth(variant: _Variant) -> float:
            answers = (
                other.guess
                for other in families[lexicon.rhymes[variant.word]]
                if lexicon.onsets[other.word] != lexicon.onsets[variant.word]
                and other.source.heard.keys[:-1][-2:] != variant.source.heard.keys[:-1][-2:]
                and not (self._opens(other.source) and self._opens(variant.source))
            )
            return variant.guess + (best if wanted[variant.word] else next(answers, -inf))

        worths = [(score, variant) for variant in variants if (score := worth(variant)) > -inf]
        ranked = (variant for _, variant in sorted(worths, key=lambda pair: -pair[0]))
        more = self._taste(self._read(varied(ranked, most, lambda one: one.word, _EACH_ENDING)))
        return (
            _best_endings([*openers, *filter(self._opens, more)]),
            _best_endings([*bars, *(one for one in more if not self._opens(one))]),
        )

    def _opens(self, one: Stocked) -> bool:
        return not self._before[one.line.bar]

    def _write(self, starts: list[Hypothesis], width: int) -> list[Stocked]:
        desk, spread = self._desk, _SPREAD._replace(width=width)
        lines = desk.beam.lines(starts, spread, self._held, desk.craft.taste.taps, keep_stems=True)
        tasted = self._taste(lines)
        self._held += [one.line.stem for one in tasted]
        return tasted

    def _variants(self, sources: list[Stocked]) -> Iterator[_Variant]:
        lexicon, lines = self._desk.lexicon, [source.line for source in sources]
        ends = [
            line.bar.landings_at(line.syllables - int(lexicon.syllables[line.words[-1]]))
            for line in lines
        ]
        ranking = rank_many([line.stem for line in lines], ends, _OTHER_ENDS)
        for source, *row in zip(sources, *(table.tolist() for table in ranking), strict=True):
            for token, logprob in zip(*row, strict=True):
                if logprob > _UNLIKELY and (word := lexicon.branch((token,)).word) is not None:
                    guess = source.score + _DOUBT * min(0.0, logprob - source.line.last)
                    yield _Variant(guess, source, word)

    def _read(self, variants: list[_Variant]) -> list[Hypothesis]:
        desk, entries = self._desk, self._desk.lexicon.entries
        branches = [(one.source.line.stem, entries[one.word].tokens) for one in variants]
        grown = desk.decoder.feed(branches, desk.craft.taste.taps) if branches else []
        nodes, lines = [node for (node,) in grown], []
        pauses = logprobs_of(nodes, [(desk.lexicon.newline,)] * len(nodes)).tolist()
        for (_, source, word), node, pause in zip(variants, nodes, pauses, strict=True):
            line, old, new = source.line, entries[source.line.words[-1]], entries[word]
            words = (*line.words[:-1], word)
            lines.append(
                line._replace(
                    node=node,
                    words=words,
                    keys=(*line.keys[:-1], new.key),
                    syllables=line.syllables - len(old.sound.stress) + len(new.sound.stress),
                    cost=line.bar.line_cost(words),
                    logprobs=(*line.logprobs[: -len(old.tokens)], node.logprob),
                    pause=pause,
                )
            )
        return lines

    def _taste(self, lines: list[Hypothesis]) -> list[Stocked]:
        """Score lines as they stand: the model has read each already, with no ending in view."""
        desk, found, readings = self._desk, [], []
        for line in lines:
            if line.pause > _UNFINISHED and line.cost < inf and not desk.craft.is_copy(line.keys):
                heard, logprobs = desk.heard(line), (*line.logprobs, line.pause)
                verse = [*self._before[line.bar], heard.text]
                readings.append(Reading(verse, logprobs, desk.ending(line), line.node.state))
                found.append((line, heard))
        scores = zip(found, desk.craft.taste(readings) if readings else [], strict=True)
        return _ranked(
            [Stocked(line, heard, score, score - line.cost) for (line, heard), score in scores]
        )


def _ranked(lines: list[Stocked]) -> list[Stocked]:
    return sorted(lines, key=lambda line: -line.score)


def _best_endings(lines: list[Stocked]) -> list[Stocked]:
    distinct = varied(_ranked(lines), len(lines), lambda one: one.heard.keys, 1)
    return varied(distinct, len(lines), lambda one: one.heard.keys[-1], _EACH_ENDING)
