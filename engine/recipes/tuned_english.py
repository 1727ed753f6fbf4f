"""An English voice of one's own: the default's adapter, trained on, with its critic and search."""

import hashlib
import json
import shutil
from collections import Counter
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import median_high

import torch
from wordfreq import word_frequency

from rapback.engine.hearing.bars import read_bars
from rapback.engine.hearing.scheme import find_scheme
from rapback.engine.judging import manners
from rapback.engine.model.loading import choose_device
from rapback.engine.model.source import Source
from rapback.engine.recipes import Job, Stored, Trained, report_every
from rapback.engine.recipes.passages import Passage, passages
from rapback.engine.schemas.forms import letter
from rapback.engine.sound.english.language import english
from rapback.engine.training import loop
from rapback.engine.training.english import sheet_batches
from rapback.engine.training.english_words import write_words
from rapback.engine.training.lora import Adapted
from rapback.engine.training.verses import Example
from rapback.engine.voices.folder import LINES, WORDS
from rapback.engine.writing.copies import save_lines
from rapback.engine.writing.english import (
    ADAPTERS,
    ENGLISH,
    default_model,
    english_kit,
    read_words,
)
from rapback.engine.writing.english_header import MOODS, STYLES
from rapback.engine.writing.search_voice import SearchVoice
from rapback.engine.writing.verifier import syllables

_ADAPTER = "adapter.safetensors"
_MOST_PASSAGES = 2000
_RATE, _GUEST_RANK = 4e-4, 8
_FEW_PASSAGES = 400
"""Up to so many get a second pass."""
_SHORTEST, _LONGEST = 7, 12


def train(job: Job) -> Trained:
    learnt, held = passages(job, _MOST_PASSAGES)
    name = job.settings.model or default_model(job.device)
    source, shipped = Source(name), ADAPTERS.get(name)
    torch.manual_seed(0)
    if shipped:
        # The voice keeps the critic that suits its adapter, whatever a later release ships.
        for path in shipped.glob("*.safetensors"):
            shutil.copyfile(path, job.out / path.name)
        model = Adapted.continuing(source, shipped / _ADAPTER, job.device)
    else:
        model = Adapted(source, _GUEST_RANK, source.shape.layers, job.device)
    chance, examples = Random(0), list(map(_example, learnt))
    batches = [
        batch
        for _ in range(job.options.passes or 1 + (len(learnt) <= _FEW_PASSAGES))
        for batch in sheet_batches(chance.sample(examples, len(examples)), source, chance)
    ]
    start = hashlib.sha256((shipped / _ADAPTER).read_bytes() if shipped else b"").hexdigest()
    loss = loop.train(
        model,
        batches,
        model.loss,
        loop.Schedule(_RATE, warmup=4, decay=0.7, report_every=report_every(len(batches))),
        validation=sheet_batches(list(map(_example, held)), source, chance),
        checkpoint=job.work / f"from-{start[:16]}.safetensors",
        report=job.report,
    )
    model.save(job.out / _ADAPTER)
    _save_words([*learnt, *held], source, job)
    save_lines(job.lyrics.heard, job.out / LINES, besides=ENGLISH / LINES)
    return Trained(str(Path(name).resolve()) if Path(name).is_dir() else name, loss)


def _example(passage: Passage) -> Example:
    """Head a passage as a plain request is headed, so that such a request calls up its manner."""
    lines = tuple(line.text for line in passage)
    scheme = letter(find_scheme([read_bars(lines, english())], english()))
    return Example(_topic(passage), scheme, MOODS[0], lines, next(iter(STYLES)), "topics")


def _topic(passage: Passage) -> str:
    """Take the two most telling words, but no rhyme word, or topics would come to end lines."""
    uses = Counter(word for line in passage for word in line.words[:-1])
    known = [word for word in uses if english().in_dictionary(word)] or list(uses)
    telling = sorted(known, key=lambda word: word_frequency(word, "en") / uses[word] ** 3)[:2]
    return " ".join(word for word in uses if word in telling)


def _save_words(passages: list[Passage], source: Source, job: Job) -> None:
    lines = [line for passage in passages for line in passage]
    used = {word for line in lines for word in line.words}
    write_words((line.text for line in lines), source.tokenizer, listed := job.work / "words.tsv")
    length = median_high(syllables(english().reading(line.words)) for line in lines)
    words = {
        "syllables": min(max(length, _SHORTEST), _LONGEST),
        "endings": {
            word: ends for word, ends in read_words(listed).items() if word.lower() in used
        },
    }
    (job.out / WORDS).write_text(json.dumps(words), "utf-8")


def load(stored: Stored) -> SearchVoice:
    folder, info, settings = stored
    own = json.loads((folder / WORDS).read_text("utf-8"))
    words = read_words(ENGLISH / "words.tsv")
    spellings = {word.lower(): word for word in words}
    for word, endings in own["endings"].items():
        spelling = spellings.get(word.lower(), word)
        # A word that may never end a line stays so.
        if manners.is_clean_word(word) and words.get(spelling) != 0:
            words[spelling] = words.get(spelling, 0) + endings
    # A cache apart from the default voice's, which many voices would push out.
    device, cache = choose_device(settings.device), settings.cache_dir / "voices"
    kit = english_kit(info.model, folder, words, folder / LINES, device, cache)
    kit = replace(kit, craft=replace(kit.craft, length=own["syllables"]))
    return SearchVoice(info, lambda effort: kit)
