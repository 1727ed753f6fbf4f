"""The Hindi voice."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from random import Random

from tokenizers import NormalizedString
from tokenizers.normalizers import Normalizer

from rapback.checkpoints import CHECKPOINTS
from rapback.engine.model.loading import choose_device, load_model
from rapback.engine.model.source import Source
from rapback.engine.schemas.verses import Effort, VoiceInfo
from rapback.engine.settings import EngineSettings
from rapback.engine.sound.hindi.fingerprint import fingerprint
from rapback.engine.sound.hindi.language import hindi
from rapback.engine.writing.brief import Brief
from rapback.engine.writing.copies import TrainingLines
from rapback.engine.writing.craft import Breadth, Craft
from rapback.engine.writing.draft import Draft, Reading
from rapback.engine.writing.english import read_words
from rapback.engine.writing.form import Form
from rapback.engine.writing.hindi_critic import Critic
from rapback.engine.writing.hindi_header import ERAS, MOODS, SONG, UNKNOWN, VERSE, write_header
from rapback.engine.writing.hindi_patterns import Words, wordings
from rapback.engine.writing.hindi_topics import known_topic, named_thing
from rapback.engine.writing.lexicon import Entry, Lexicon
from rapback.engine.writing.search_voice import Kit, SearchVoice

HINDI = CHECKPOINTS / "hindi"
MODEL = "rapback-hindi"
BREADTHS: dict[Effort, Breadth] = {
    "fast": Breadth(width=48, endings=20, shortlist=64, drafts=8),
    "normal": Breadth(width=104, endings=56, shortlist=160, drafts=20),
    "best": Breadth(width=320, endings=140, shortlist=480, drafts=48),
}
_BATTLE = "muqabla"
_ADDRESSES = frozenset({"bhai", "behen", "yaar", "dost", "papa", "maa"})
"""In a challenge these hail or taunt the bot, and are not what it is about."""
_MENTIONS = (0.0, 11.0, 16.0, 18.0, 18.0)
"""What a quatrain earns, in nats, for naming its theme in so many lines."""
_SENSE_WEIGHT = 16.0
_UNPATTERNED = 24.0
"""What a line pays for fitting no pattern of its theme: the critic misses many faults."""
_SURE = 3.0
"""The log odds that a line makes sense, if it fits one."""
_STRAY = 2.5
"""What the beam pays for a word, and again for a pair, that no pattern of the theme has."""
_FLUENCY_WEIGHT = 0.15


class _Respeller:
    """Shows the model a user's line in the spellings that it knows, whatever the script."""

    def normalize(self, text: NormalizedString) -> None:
        if typed := text.normalized:
            text.replace(typed, re.sub(r"(<\w+>|^,$|[\n\[\]])|[^\n\[\]<]+|<", self._respell, typed))

    @staticmethod
    def _respell(part: re.Match[str]) -> str:
        return part[1] or f" {' '.join(word.key for word in hindi().words(part[0]))} "


@dataclass(frozen=True)
class _Sense:
    """Prefer lines that fit a pattern or that the critic trusts, and that keep to the theme."""

    critic: Critic
    theme: str | None
    is_learnt: bool
    """Whether the theme has couplets of its own, or stands in those that suit any."""
    patterned: bool = True
    taps: Sequence[int] = ()

    def __call__(self, readings: Sequence[Reading]) -> list[float]:
        return list(map(self._score, readings))

    def _score(self, reading: Reading) -> float:
        quatrain = reading.lines[(len(reading.lines) - 1) // 4 * 4 :]
        named = [self.theme in line.lower().split() for line in quatrain]
        keys = list(map(self._slotted, reading.lines[-1].lower().replace(",", "").split()))
        logprobs = reading.logprobs
        fits = tuple(keys) in self._wordings
        sense = -math.log1p(math.exp(-(_SURE if fits else self.critic(keys, logprobs))))
        theme = _MENTIONS[sum(named)] - _MENTIONS[sum(named[:-1])]
        # A whole sentence with a word tacked on, to fill the line or reach a rhyme, is worst.
        padded = _is_padded(keys, self._wordings)
        risk = 0.0 if fits else _UNPATTERNED * (1 + padded)
        return _SENSE_WEIGHT * sense + _FLUENCY_WEIGHT * sum(logprobs) + theme - risk

    def flair(self, style: str | None, before: Sequence[str], key: str) -> float:
        """Lean the beam towards the words and pairs of words that the theme's patterns have."""
        if not self._runs:
            return 0.0
        last, word = self._slotted(before[-1]) if before else "", self._slotted(key)
        follows = (last, word) in self._runs or ("", word) in self._runs
        return -_STRAY * (((word,) not in self._runs) + (not follows))

    def _slotted(self, key: str) -> str:
        return UNKNOWN if key == self.theme and not self.is_learnt else key

    @cached_property
    def _runs(self) -> set[Words]:
        pairs = {pair for line in self._wordings for pair in pairwise(("", *line))}
        return {*pairs, *((word,) for _, word in pairs)}

    @property
    def _wordings(self) -> frozenset[Words]:
        if self.theme is None or not self.patterned:
            return frozenset()
        return wordings(self.theme if self.is_learnt else UNKNOWN)


class HindiVoice(SearchVoice):
    def __init__(
        self, settings: EngineSettings, folder: Path = HINDI, words: dict[str, float] | None = None
    ) -> None:
        """`words` marks a voice tuned on someone's lyrics: it has those, and no patterns."""
        self._settings, self._folder, self._words = settings, folder, words
        info = VoiceInfo(
            name="hindi",
            language="hi",
            model=MODEL,
            description="Film-song lyrics in romanised Hindi",
            moods=list(MOODS),
            eras=list(ERAS),
        )
        super().__init__(info, lambda effort: self._kit)

    def drafts(self, form: Form, brief: Brief) -> Iterator[Draft]:
        theme = self.theme(form, brief)
        taste = _Sense(self._critic, theme, theme in self._topics, patterned=not self._words)
        kit = replace(self._kit, craft=replace(self._kit.craft, taste=taste, flair=taste.flair))
        if theme and not taste.is_learnt:
            kit, theme = replace(kit, lexicon=_with_slot(kit.lexicon, theme, form)), UNKNOWN
        return SearchVoice(self.info, lambda effort: kit).drafts(form, replace(brief, topic=theme))

    def theme(self, form: Form, brief: Brief) -> str | None:
        """Settle on one word for the whole verse to be about."""
        topics = self._topics
        if brief.topic and (word := known_topic(brief.topic, topics) or named_thing(brief.topic)):
            return word
        if brief.challenge:
            named = {topic: mood for topic, mood in topics.items() if topic not in _ADDRESSES}
            return known_topic(brief.challenge, named) or _BATTLE
        if form.given:
            return known_topic(" ".join(form.given.values()), topics)
        suited = [topic for topic, mood in topics.items() if mood and brief.mood in (None, mood)]
        return Random(brief.seed).choice(suited)

    @cached_property
    def _topics(self) -> dict[str, str]:
        folder = HINDI if self._words else self._folder
        rows = (folder / "topics.tsv").read_text("utf-8").splitlines()
        return {topic: mood for topic, _, mood in (row.partition("\t") for row in rows)}

    def is_copy(self, keys: Sequence[str]) -> bool:
        # The couplets that suit any topic are training text with any word in the topic's place.
        slotted = ([*keys[:at], UNKNOWN, *keys[at + 1 :]] for at in range(len(keys)))
        # A line that differs only in its last vowel (gaya, gaye) is a copy with a slip of grammar.
        stem = re.sub("[aei]$", "", keys[-1])
        bent = ([*keys[:-1], stem + vowel] for vowel in "aei" if stem != keys[-1])
        return any([fingerprint(line)] in self._heard for line in (keys, *slotted, *bent))

    @cached_property
    def _heard(self) -> TrainingLines:
        return TrainingLines(self._folder / "lines.safetensors")

    @cached_property
    def _critic(self) -> Critic:
        return Critic(self._folder)

    @cached_property
    def _kit(self) -> Kit:
        source = Source(str(self._folder))
        model = load_model(source, None, choose_device(self._settings.device))
        words = self._words or read_words(self._folder / "words.tsv")
        lexicon = Lexicon(hindi(), source.tokenizer, words)
        source.tokenizer.normalizer = Normalizer.custom(_Respeller())
        craft = Craft(
            _header,
            is_copy=self.is_copy,
            length=10,
            first_noise=0.4,
            noise=0.08,
            nearness_weight=12.0,
        )
        return Kit(MODEL, model, lexicon, craft, BREADTHS)


def _is_padded(keys: Sequence[str], sentences: frozenset[Words]) -> bool:
    return tuple(keys[:-1]) in sentences or (len(keys) > 2 and keys[-2] in ("hai", "hoon"))


def _with_slot(lexicon: Lexicon, name: str, form: Form) -> Lexicon:
    """Let a name be written wherever the model writes its token for any topic."""
    key, tokens = form.keys(name)[0], tuple(lexicon.encode(UNKNOWN))
    slot = Entry(name, key, form.language.sounds(key)[0], tokens, endings=0.0, steady=True)
    return lexicon.with_entries([slot])


def _header(brief: Brief, scheme: str, syllables: int, pattern: str) -> str:
    topic = [brief.topic] if brief.topic else []
    # Only the songs have eras.
    return write_header(SONG if brief.era else VERSE, brief.era, brief.mood, topic)


def hindi_voice(settings: EngineSettings) -> HindiVoice:
    return HindiVoice(settings)
