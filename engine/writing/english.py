"""The default English voice."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import torch

from rapback.checkpoints import CHECKPOINTS
from rapback.engine.judging import manners
from rapback.engine.model.linear import has_int8, has_vnni
from rapback.engine.model.loading import choose_device, load_model
from rapback.engine.model.source import Source
from rapback.engine.schemas.verses import Effort, VoiceInfo
from rapback.engine.settings import LARGE_MODEL, SMALL_MODEL, EngineSettings
from rapback.engine.sound.english.language import english
from rapback.engine.writing.brief import Brief
from rapback.engine.writing.copies import TrainingLines
from rapback.engine.writing.craft import Breadth, Craft
from rapback.engine.writing.critic import Critic
from rapback.engine.writing.draft import Likelihood
from rapback.engine.writing.english_header import MOODS, STYLES, english_header
from rapback.engine.writing.flair import flair
from rapback.engine.writing.kept_lexicon import kept_lexicon
from rapback.engine.writing.search_voice import Kit, SearchVoice
from rapback.engine.writing.viewpoint import strangers

ENGLISH = CHECKPOINTS / "english"
ADAPTERS = {SMALL_MODEL: ENGLISH / "small", LARGE_MODEL: ENGLISH / "large"}
_LARGE_GPU = 7 * 2**30
BREADTHS: dict[Effort, Breadth] = {
    "fast": Breadth(width=12, endings=3, shortlist=10, drafts=4, stock=32),
    "normal": Breadth(width=28, endings=6, shortlist=20, drafts=8, stock=80),
    "best": Breadth(width=64, endings=14, shortlist=56, drafts=16, stock=320),
}


def read_words(path: Path) -> dict[str, float]:
    """Read a lexicon's rows: a spelling, and how many lines it ends."""
    rows = (row.split("\t") for row in path.read_text("utf-8").splitlines())
    return {word: float(endings) for word, endings in rows if manners.is_clean_word(word.lower())}


def own_words(brief: Brief) -> list[str]:
    """The words of the topic or challenge, so that a verse can name whoever it is about."""
    text = " ".join(filter(None, [brief.topic, brief.challenge]))
    typed = ((text[word.start : word.end], word.key) for word in english().words(text))
    return [
        spelling
        for spelling, key in typed
        if spelling.replace("'", "").isalpha() and spelling.isascii() and len(spelling) <= 20
        if manners.is_clean_word(key)
    ]


def default_model(device: torch.device) -> str:
    """The large model writes far better, but only these devices run it in a few seconds."""
    if device.type == "cuda":
        quick = torch.cuda.get_device_properties(device).total_memory >= _LARGE_GPU
    else:
        quick = has_int8(device) and has_vnni()
    return LARGE_MODEL if quick else SMALL_MODEL


def english_kit(
    name: str,
    tuning: Path | None,
    words: dict[str, float],
    lines: Path,
    device: torch.device,
    cache_dir: Path,
) -> Kit:
    """Load a model with the adapter and critic in `tuning`. `lines` holds the hashes of copies."""
    source = Source(name)
    adapter = tuning / "adapter.safetensors" if tuning else None
    model = load_model(source, adapter, device, cache_dir)
    lexicon = kept_lexicon(english(), source, words, cache_dir)
    # A voice that was trained on a guest model has an adapter, but no critic.
    critic = tuning / "critic.safetensors" if tuning else None
    craft = Craft(
        english_header,
        Critic(critic, source.shape.layers) if critic and critic.exists() else Likelihood(),
        is_copy=TrainingLines(lines).__contains__,
        announced=tuning is not None,
        unannounced=True,
        ending_weight=2.0,
        freshness=0.7,
        promise_weight=1.0,
        flair=flair,
    )
    return Kit(name, model, lexicon, craft, BREADTHS, own_words)


def english_voice(settings: EngineSettings) -> SearchVoice:
    device = choose_device(settings.device)
    usual = settings.model or default_model(device)

    @cache
    def load(name: str) -> Kit:
        words, lines = read_words(ENGLISH / "words.tsv"), ENGLISH / "lines.safetensors"
        kit = english_kit(name, ADAPTERS.get(name), words, lines, device, settings.cache_dir)
        if name not in ADAPTERS:
            return kit
        # A story's lines depend on each other, so it is written in order.
        craft = replace(kit.craft, stocks=lambda brief: brief.style != "story", strangers=strangers)
        return replace(kit, craft=craft)

    def kit_for(effort: Effort) -> Kit:
        if effort != "fast" or settings.model or usual == SMALL_MODEL:
            return load(usual)
        # Narrowed, the large model makes no more sense than this, and takes twice as long.
        return replace(load(SMALL_MODEL), breadths={"fast": BREADTHS["normal"]})

    info = VoiceInfo(
        name="rapback",
        language="en",
        model=usual,
        description="Plain-spoken rap, a one-liner a bar",
        moods=list(MOODS),
        styles=list(STYLES),
        featured=True,
        featured_styles=["plain"],
    )
    return SearchVoice(info, kit_for)
