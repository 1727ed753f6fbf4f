"""transformers' beam search as a peer, kept to the same words, lengths and rhymes as rapback."""

from typing import NamedTuple

import numpy as np
import torch
from prompted import asking
from torch import Tensor
from transformers import LogitsProcessor, PreTrainedModel

from rapback.engine.writing.bar import Bar
from rapback.engine.writing.beam import Hypothesis
from rapback.engine.writing.brief import Brief
from rapback.engine.writing.desk import Desk
from rapback.engine.writing.draft import Draft
from rapback.engine.writing.form import Form
from rapback.engine.writing.goals import Heard
from rapback.engine.writing.search_voice import Kit

_END, _MOST_TOKENS = 0, 96


class Place(NamedTuple):
    """Where a beam has got to. With no bar, its verse is over."""

    lines: tuple[Heard, ...]
    bar: Bar | None
    words: tuple[int, ...] = ()
    count: int = 0
    spelling: tuple[int, ...] = ()


class KeepsForm(LogitsProcessor):
    """Each prefix's place, each bar and each large mask is worked out once, to be fair."""

    def __init__(self, desk: Desk, prompt: int) -> None:
        self._desk, self._prompt = desk, prompt
        self._bars: dict[tuple[str, ...], Bar] = {}
        self._places = {(): Place((), self._bar(()))}

    def __call__(self, ids: Tensor, scores: Tensor) -> Tensor:
        masks = {None: torch.ones_like(scores[0], dtype=torch.bool)}
        rows, few = [], []
        for row, tokens in enumerate(ids[:, self._prompt :].tolist()):
            openers, others = self._allowed(self.place(tuple(tokens)))
            if openers not in masks:
                masks[openers] = openers.barred(scores)
            rows.append(list(masks).index(openers))
            few += [(row, token) for token in others]
        barred = torch.stack(list(masks.values()))[rows]
        if few:
            barred[tuple(torch.tensor(few, device=scores.device).T)] = False
        return scores.masked_fill(barred, -torch.inf)

    def place(self, tokens: tuple[int, ...]) -> Place:
        if tokens not in self._places:
            self._places[tokens] = self._after(self.place(tokens[:-1]), tokens[-1])
        return self._places[tokens]

    def _allowed(self, place: Place) -> tuple:
        if not (bar := place.bar):
            return None, [_END]
        if not place.spelling:
            return bar.openers_at(0), []
        others = list(bar.sequels(place.spelling, place.count))
        if not (whole := self._whole(place)):
            return None, others
        if bar.ends(whole.words[-1], whole.count):
            others.append(bar.lexicon.newline)
        return bar.openers_at(whole.count) if bar.has_room(whole.count) else None, others

    def _after(self, place: Place, token: int) -> Place:
        if not (bar := place.bar):
            return place
        if not place.spelling or token in bar.sequels(place.spelling, place.count):
            return place._replace(spelling=(*place.spelling, token))
        if not (whole := self._whole(place)):  # A beam that was kept only to fill the width.
            return place._replace(bar=None)
        if token != bar.lexicon.newline:
            return whole._replace(spelling=(token,))
        lines = (*place.lines, self._desk.heard(Hypothesis(bar, None, 0.0, whole.words)))
        return Place(lines, self._bar(lines) if len(lines) < self._desk.form.size else None)

    def _whole(self, place: Place) -> Place | None:
        lexicon = self._desk.lexicon
        word = lexicon.branch(place.spelling).word
        if word is None or not place.bar.words_at(place.count)[word]:
            return None
        count = place.count + int(lexicon.syllables[word])
        return place._replace(words=(*place.words, word), count=count, spelling=())

    def _bar(self, lines: tuple[Heard, ...]) -> Bar:
        if (ends := tuple(line.keys[-1] for line in lines)) not in self._bars:
            self._desk.at = len(lines)
            self._bars[ends] = next(self._desk.bars(Draft(dict(enumerate(lines)), None)))
        return self._bars[ends]


def beam_search(model: PreTrainedModel, kit: Kit, topic: str, scheme: str, width: int) -> str:
    lexicon = kit.lexicon
    allowed, form = np.ones(len(lexicon.entries), bool), Form(lexicon.language, scheme)
    desk = Desk(kit.model, lexicon, allowed, kit.craft, form, Brief(topic), kit.breadths["normal"])
    prompt = lexicon.encode(asking(topic, scheme))
    rules = KeepsForm(desk, len(prompt))
    (tokens,) = model.generate(
        torch.tensor([prompt], device=model.device),
        num_beams=width,
        do_sample=False,
        early_stopping=True,
        max_new_tokens=_MOST_TOKENS,
        logits_processor=[rules],
        eos_token_id=_END,
        pad_token_id=_END,
    ).tolist()
    return "\n".join(line.text for line in rules.place(tuple(tokens[len(prompt) :])).lines)
