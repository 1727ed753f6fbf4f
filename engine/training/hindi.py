"""Train the Hindi voice: first on a folder of songs, then briefly on plain couplets too."""

import shutil
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path
from random import Random

import torch
from tokenizers import Tokenizer
from transformers import LlamaForCausalLM

from rapback.engine.schemas.errors import BadRequestError
from rapback.engine.sound.hindi.fingerprint import fingerprint
from rapback.engine.sound.hindi.language import key_of
from rapback.engine.sound.hindi.refrains import REFRAINS
from rapback.engine.training import hindi_model
from rapback.engine.training.hindi_corpus import (
    Song,
    Words,
    parse_song,
    read_texts,
    settle_confusions,
    without_repeats,
)
from rapback.engine.training.hindi_couplets import (
    all_wordings,
    couplet_sheets,
    read_couplets,
)
from rapback.engine.training.hindi_critic import fit_critic, save_phrases
from rapback.engine.training.hindi_drills import Drills
from rapback.engine.training.hindi_model import Batch, fit, make_batches
from rapback.engine.training.hindi_sheets import song_sheets, topic_weights
from rapback.engine.training.loop import Schedule
from rapback.engine.writing.copies import save_lines
from rapback.engine.writing.hindi_header import UNKNOWN

Report = Callable[[str], None]

HELD_OUT = 0.03
FEWEST_SONGS = 10
SONG_WORDS = 1800
"""How many of the songs' commonest words the voice may write. It misuses rarer ones."""
COUPLET_PASSES = 3
DRILLS = 42
"""Quatrains drawn from the patterns, on each theme."""
TEMPERATURE = 1.3
"""Flattens the odds, or the lines that it knows by heart and may not write would fill the beam."""
_SONG_BATCH, _COUPLET_BATCH = 3072, 768


class Corpus:
    def __init__(self, folder: Path) -> None:
        everything = [parse_song(name, text) for name, text in read_texts(folder).items()]
        songs = without_repeats(everything)
        if len(songs) < FEWEST_SONGS:
            raise BadRequestError(
                f"{folder} holds {len(songs)} different songs in romanised Hindi, "
                f"and training needs at least {FEWEST_SONGS}."
            )
        settle_confusions(songs)
        self.heard = set().union(*(song.heard for song in (*everything, *songs)))
        self.random = Random(0)
        self.random.shuffle(songs)
        split = max(1, round(HELD_OUT * len(songs)))
        self.held_out, self.learnt = songs[:split], songs[split:]
        self.vocabulary = hindi_model.choose_vocabulary(self.learnt)
        self.topics = topic_weights(self.learnt, set(self.vocabulary))

    def batches(self, songs: Iterable[Song], tokenizer: Tokenizer, size: int) -> list[Batch]:
        known = tokenizer.get_vocab()
        cut = (song_sheets(song, known, self.topics, self.random) for song in songs)
        return make_batches([s for sheets in cut for s in sheets], tokenizer, self.random, size)


def train_hindi(folder: Path, out: Path, passes: int, report: Report) -> None:
    """Write a voice's files to `out`. A stopped run goes on from where it was."""
    corpus, work = Corpus(folder), out / "unfinished"
    report(f"{len(corpus.learnt)} songs to learn, {len(corpus.held_out)} held out")
    if not (work / "tokenizer.json").exists():
        learn_songs(corpus, work, passes, report)
    learn_couplets(corpus, work, out, report)
    fit_critic(out, report)
    shutil.rmtree(work)


def learn_songs(corpus: Corpus, work: Path, passes: int, report: Report) -> None:
    torch.manual_seed(0)
    tokenizer = hindi_model.build_tokenizer(corpus.vocabulary)
    validation = corpus.batches(corpus.held_out, tokenizer, _SONG_BATCH)
    batches = [
        batch
        for _ in range(passes)
        for batch in corpus.batches(corpus.learnt, tokenizer, _SONG_BATCH)
    ]
    model = hindi_model.build_model(len(corpus.vocabulary))
    schedule = Schedule(rate=3e-3, warmup=40, decay=0.7, weight_decay=0.15, report_every=100)
    checkpoint = work / f"songs-{len(corpus.vocabulary)}-{len(batches)}.safetensors"
    fit(model, batches, validation, schedule, checkpoint, report)
    model.save_pretrained(work)
    tokenizer.save(str(work / "tokenizer.json"))


def learn_couplets(corpus: Corpus, work: Path, out: Path, report: Report) -> None:
    torch.manual_seed(0)
    random = corpus.random = Random(1)
    couplets = read_couplets()
    drills = Drills(DRILLS, random)
    wordings = [*all_wordings(couplets), *drills.lines]
    moods = {topic: couplet.mood or "" for couplet in couplets[::-1] for topic in couplet.topics}
    numbered = Tokenizer.from_file(str(work / "tokenizer.json")).get_vocab()
    tokens = sorted(numbered, key=numbered.__getitem__)
    named = (topic for couplet in couplets for topic in couplet.topics)
    tokens = list(dict.fromkeys([*tokens, *chain(*wordings), *named]))
    tokenizer = hindi_model.build_tokenizer(tokens)
    model = LlamaForCausalLM.from_pretrained(work)
    model.resize_token_embeddings(len(tokens), pad_to_multiple_of=32)

    nouns = sorted(corpus.topics, key=lambda word: (-corpus.topics[word], word))[:800]
    batches = []
    drilled = list(drills.sheets(set(tokens), moods))
    for at in range(COUPLET_PASSES):
        sheets = [*couplet_sheets(couplets, set(tokens), nouns, random)]
        sheets += drilled[at::COUPLET_PASSES]
        plain = make_batches(sheets, tokenizer, random, _COUPLET_BATCH)
        # Some songs stay in the mix, so that the model keeps their words, moods and eras.
        songs = random.sample(corpus.learnt, min(len(corpus.learnt), 70))
        mixed = plain + corpus.batches(songs, tokenizer, _COUPLET_BATCH)
        batches += random.sample(mixed, len(mixed))
    validation = corpus.batches(corpus.held_out, tokenizer, _SONG_BATCH)
    fit(model, batches, validation, Schedule(rate=1e-3, warmup=10, decay=0.8), None, report)

    model.model.norm.weight.data /= TEMPERATURE
    model.to(torch.float16).save_pretrained(out)
    (out / "generation_config.json").unlink(missing_ok=True)
    tokenizer.save(str(out / "tokenizer.json"), pretty=False)
    written = set(map(fingerprint, wordings))
    save_lines(([mark] for mark in corpus.heard | written), out / "lines.safetensors")
    _save_words(corpus, wordings, moods, out)


def _save_words(corpus: Corpus, plain: list[Words], moods: dict[str, str], out: Path) -> None:
    """List the words to write, with how many lines each ends, and the topics with their moods."""
    sung = [line for song in corpus.learnt for line in song.lines]
    endings = Counter(line[-1] for line in sung + plain)
    endings.update(line[-2] for line in sung + plain if line[-1] in REFRAINS)
    words = {*corpus.vocabulary[:SONG_WORDS], *(word for line in plain for word in line)}
    rows = (
        f"{word}\t{endings[word]}\n"
        for word in sorted(words)
        if word == key_of(word) and word.isalpha()
    )
    (out / "words.tsv").write_text("".join(rows), "utf-8")
    save_phrases(sung, plain, words, out)
    rows = (f"{topic}\t{moods[topic]}\n" for topic in sorted(moods) if topic != UNKNOWN)
    (out / "topics.tsv").write_text("".join(rows), "utf-8")
