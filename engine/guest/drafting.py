"""Drafts from the guest, checked and sent back until they keep the form or the rounds run out."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from rapback.engine.guest import prompts
from rapback.engine.guest.answers import is_refusal, readings
from rapback.engine.guest.chat import Chat, Visit
from rapback.engine.guest.completions import DECLINED, SILENT, GuestError
from rapback.engine.guest.screen import Screen
from rapback.engine.writing.brief import Brief
from rapback.engine.writing.form import Form
from rapback.engine.writing.nudges import nudge
from rapback.engine.writing.salvage import Surprises, salvage
from rapback.engine.writing.verifier import verify_some


@dataclass(frozen=True)
class Attempt:
    lines: dict[int, str]
    """The guest's own, by position."""
    objections: dict[int, str]
    kept: dict[int, str]
    """Those that can stand, with the lines that were held."""


class Drafting:
    def __init__(self, chat: Chat, form: Form, brief: Brief, held: Mapping[int, str]) -> None:
        self._settings, self._form, self._brief, self._held = chat.settings, form, brief, held
        self._screen = Screen(form, brief, held)
        self._visit = Visit(chat, form.size, brief.seed, self._report)
        self._best = Attempt({}, {}, dict(held))
        self.excuse = "wrote no line that I could use"
        """Why nothing came of it, if nothing did."""

    @property
    def is_whole(self) -> bool:
        return len(self._best.kept) == self._form.size

    def run(self) -> None:
        form, settings = self._form, self._settings
        opening = [{"role": "user", "content": prompts.opening(form, self._brief, self._held)}]
        for number in range(1 + settings.rounds):
            turns = self._turns()
            try:
                answers = self._visit.ask(opening + turns, 1 if number else settings.drafts)
            except GuestError as error:
                self.excuse = error.excuse
                if error.excuse == SILENT:
                    continue
                break
            if not (answers := [answer for answer in answers if not is_refusal(answer)]):
                self.excuse = DECLINED
                break
            for answer in answers:
                self._consider(answer, revising=bool(turns))
            if self.is_whole:
                break

    def _report(self) -> None:
        self._brief.report(min(len(self._best.kept), self._form.size - 1), self._form.size)

    def _turns(self) -> list[dict[str, str]]:
        """Only the best draft goes back, so that a late round costs no more than the second."""
        form, best = self._form, self._best
        if not best.lines:
            return []
        draft = prompts.shown(form, best.lines | best.kept, best.objections)
        faults = prompts.feedback(form, best.lines, best.kept, best.objections)
        return [{"role": "assistant", "content": draft}, {"role": "user", "content": faults}]

    def _consider(self, answer: str, revising: bool) -> None:
        settled = self._best.kept if revising else self._held
        for reading in readings(answer, self._form.size, settled):
            # A revision may spoil the good lines as it mends the bad, so they are put back.
            for lines in [{**reading, **settled}, reading] if revising else [reading]:
                if self.is_whole:
                    return
                self._report()
                attempt = self._check(lines)
                if len(attempt.kept) > len(self._best.kept) or not self._best.lines:
                    self._best = attempt

    def _check(self, lines: Mapping[int, str]) -> Attempt:
        own = {at: line for at, line in lines.items() if at not in self._held}
        objections = self._screen.objections(own)
        weak = self._weak({at: line for at, line in own.items() if at not in objections})
        objections |= dict.fromkeys(weak, "rhymes only if it is mumbled: end it on another word")
        fit = {at: line for at, line in own.items() if at not in objections}
        return Attempt(own, objections, salvage(self._form, fit, self._held))

    def _weak(self, lines: Mapping[int, str]) -> Iterator[int]:
        """Find rhymes on a weak form, such as "bun" for "been", which the verifier allows."""
        form = self._form
        heard = verify_some(form, {**lines, **self._held}).readings
        for at, line in lines.items():
            usual, last = form.language.sounds(form.keys(line)[-1])[0], heard[at][-1]
            if last != usual and not last.stress.strip("0"):
                yield at

    def settle(self, surprises: Surprises) -> dict[int, str]:
        """Give the guest's lines that can stand, once a local model has broken any ties."""
        form, best = self._form, self._best
        fit = {at: line for at, line in best.lines.items() if at not in best.objections}
        kept = nudge(form, fit, salvage(form, fit, self._held, surprises))
        own = {at: line for at, line in kept.items() if at not in self._held}
        objections = self._screen.objections(own)
        return {at: line for at, line in own.items() if at not in objections}
