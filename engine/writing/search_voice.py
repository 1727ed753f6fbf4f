"""A voice that writes by constrained search over a local model."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import get_args

from rapback.engine.judging import manners
from rapback.engine.judging.wordlist import plural
from rapback.engine.model.transformer import Transformer
from rapback.engine.schemas.errors import ImpossibleError
from rapback.engine.schemas.verses import Effort, VoiceInfo
from rapback.engine.sound.languages import get_language
from rapback.engine.writing.brief import Brief
from rapback.engine.writing.craft import Breadth, Craft
from rapback.engine.writing.desk import Desk
from rapback.engine.writing.draft import Draft
from rapback.engine.writing.form import Form
from rapback.engine.writing.lexicon import Lexicon, Mask
from rapback.engine.writing.search import Search
from rapback.engine.writing.verifier import verify
from rapback.engine.writing.voice import Voice, Written

_LONG_VERSE = 8
"""Past so many lines the search narrows, so that a long verse doesn't take minutes."""
_NARROWEST = Breadth(width=6, endings=3, shortlist=4, drafts=2)


@dataclass(frozen=True)
class Kit:
    """All that a search needs from a voice."""

    model_name: str
    model: Transformer
    lexicon: Lexicon
    craft: Craft
    breadths: Mapping[Effort, Breadth]
    own_words: Callable[[Brief], list[str]] = lambda brief: []
    """Words from the request that the voice may use, though its lexicon lacks them."""


class SearchVoice(Voice):
    def __init__(self, info: VoiceInfo, kit: Callable[[Effort], Kit]) -> None:
        """`kit` is called for every verse, so it caches what it loads."""
        self.info, self.kit = info, kit

    def warm(self) -> None:
        for effort in get_args(Effort):
            self.kit(effort)

    def write(self, form: Form, brief: Brief) -> Written:
        for draft in self.drafts(form, brief):
            if not verify(form, draft.text, draft.near | form.near).faults:
                model = self.kit(brief.effort).model_name
                return Written(draft.text, self.info.name, model, draft.near)
        if (brief.topic or brief.challenge) and brief.topic != manners.DEFLECTION:
            other = self.write(form, replace(brief, topic=manners.DEFLECTION, challenge=None))
            return replace(other, notes=("I had nothing fit to post on that, so here is this.",))
        raise ImpossibleError(
            "I couldn't find a verse in that form that I can post. "
            "Try fewer lines on one rhyme, longer lines or another topic."
        )

    def drafts(self, form: Form, brief: Brief) -> Iterator[Draft]:
        """Give drafts that the bot may post, best first."""

        def is_fit(draft: Draft, block: range, retried: bool) -> bool:
            lines = [draft.lines[at].text for at in block]
            own = [draft.lines[at].text for at in block if at not in form.given]
            if own != lines and manners.objection("\n".join(lines), brief.blocked_words):
                return False
            return not own or manners.is_fit(own, brief.blocked_words, retried)

        kit = self.kit(brief.effort)
        lexicon = kit.lexicon.with_words(kit.own_words(brief), form.language)
        allowed = _allowed(lexicon, form, brief)
        breadth = _narrowed(kit.breadths[brief.effort], form.size)
        desk = Desk(kit.model, lexicon, allowed, kit.craft, form, brief, breadth)
        return Search(desk).run(is_fit)


def _allowed(lexicon: Lexicon, form: Form, brief: Brief) -> Mask:
    """Leave out blocked words, and words that a server says in a way of its own."""
    barred = []
    for keys in map(form.keys, brief.blocked_words):
        # A phrase is kept out by its weightiest word; one of slight words is left to the screen.
        if weighty := [key for key in keys if len(keys) == 1 or not form.language.is_weak(key)]:
            key = max(weighty, key=len)
            barred += [key, plural(key), f"{key}'s"]
    if form.language is not get_language(form.language.code):
        sounds = form.language.sounds
        barred += [entry.key for entry in lexicon.entries if entry.sound not in sounds(entry.key)]
    return ~lexicon.having_keys(barred)


def _narrowed(breadth: Breadth, lines: int) -> Breadth:
    share = min(1.0, _LONG_VERSE / lines)
    pairs = zip(breadth, _NARROWEST, strict=True)
    return Breadth(*(max(round(size * share), min(size, least)) for size, least in pairs))
