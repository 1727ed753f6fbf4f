"""Judge a round of a battle: both sides by the same rules, with the reasons."""

from collections import defaultdict
from collections.abc import Sequence

from rapback.engine.hearing.bars import read_bars
from rapback.engine.judging.judge_credit import Credit, credit_lines
from rapback.engine.judging.judge_marks import Earned, Performance
from rapback.engine.judging.judge_words import typed_lines
from rapback.engine.schemas.base import LanguageCode
from rapback.engine.schemas.judgements import (
    TITLES,
    WORTH,
    Criterion,
    Judgement,
    JudgementRequest,
    Mark,
    Scorecard,
    ahead,
)
from rapback.engine.sound.languages import detect_language, get_language

_MOST_EVIDENCE = 4
_PAR = WORTH["answer"] // 2


def judge(request: JudgementRequest) -> Judgement:
    earlier = (text for each in request.rounds for text in (each.first, each.second))
    verses = list(map(typed_lines, (*earlier, request.first, request.second)))
    second = _score(verses[-1], verses[:-1], request)
    # With nothing to answer, an opener keeps level with the reply, up to half marks.
    level = 0 if request.rounds else min(_PAR, _mark(second, "answer").points)
    first = _score(verses[-2], verses[:-2], request, level)
    winner = ahead(first.total, second.total)
    if winner is None:
        reason = "Nothing between them."
    else:
        reason = _reason(*((first, second) if winner == "first" else (second, first)))
    return Judgement(first=first, second=second, winner=winner, reason=reason)


def _score(
    lines: Sequence[str],
    earlier: Sequence[Sequence[str]],
    request: JudgementRequest,
    level: int = 0,
) -> Scorecard:
    code = request.language or detect_language("\n".join(lines))
    language = get_language(code).taught(request.pronunciations)
    if not (bars := read_bars(lines, language)):
        return _card(dict.fromkeys(WORTH, Earned(0, [])), ["There are no words to judge."], code)
    said = [[[word.key for word in language.words(line)] for line in verse] for verse in earlier]
    credits = credit_lines(bars, said, language)
    verse = Performance(language, bars, [credit.share for credit in credits])
    earned: dict[Criterion, Earned] = {
        "rhyme": verse.end_rhyme(),
        "multis": verse.multis(),
        "flow": verse.flow(),
        "answer": verse.answer(earlier[-1] if earlier else [], request.topic or ""),
        "sense": verse.sense(),
    }
    if (opening := level / WORTH["answer"] * earned["sense"].share) > earned["answer"].share:
        earned["answer"] = Earned(opening, ["opened, with nothing to answer"])
    return _card(earned, _faults(credits), code)


def _card(earned: dict[Criterion, Earned], faults: list[str], code: LanguageCode) -> Scorecard:
    marks = []
    for criterion, (share, evidence) in earned.items():
        points = round(share * WORTH[criterion])
        shown = list(dict.fromkeys(evidence))[:_MOST_EVIDENCE] if points else []
        marks.append(
            Mark(criterion=criterion, points=points, out_of=WORTH[criterion], evidence=shown)
        )
    total = sum(mark.points for mark in marks)
    return Scorecard(total=total, marks=marks, faults=faults, language=code)


def _faults(credits: Sequence[Credit]) -> list[str]:
    lines = defaultdict(list)
    for number, credit in enumerate(credits, 1):
        if credit.fault:
            lines[credit.fault].append(number)
    return [
        f"Line {first} {fault}{f', like {len(more)} more' if more else ''}."
        for fault, (first, *more) in lines.items()
    ]


def _mark(card: Scorecard, criterion: Criterion) -> Mark:
    return next(mark for mark in card.marks if mark.criterion == criterion)


def _reason(winner: Scorecard, loser: Scorecard) -> str:
    leads = {name: _mark(winner, name).points - _mark(loser, name).points for name in WORTH}
    widest = sorted(leads, key=leads.__getitem__, reverse=True)[:2]
    named = [f"{TITLES[name].lower()} (+{leads[name]})" for name in widest if leads[name] > 0]
    return f"Won on {', then '.join(named)}."
