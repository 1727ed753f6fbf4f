"""A Hindi voice of one's own. The default's model is small enough to be tuned whole."""

import json
import shutil
from collections import Counter
from random import Random

import torch
from tokenizers import Tokenizer
from transformers import LlamaForCausalLM
from transformers.utils import logging

from rapback.engine.judging import manners
from rapback.engine.recipes import Job, Stored, Trained, report_every
from rapback.engine.recipes.passages import Passage, passages
from rapback.engine.sound.hindi.language import key_of
from rapback.engine.training.hindi import TEMPERATURE
from rapback.engine.training.hindi_corpus import Song
from rapback.engine.training.hindi_model import Batch, build_tokenizer, fit, make_batches
from rapback.engine.training.hindi_sheets import song_sheets, topic_weights
from rapback.engine.training.loop import Schedule
from rapback.engine.voices.folder import LINES, WORDS
from rapback.engine.writing.copies import save_lines
from rapback.engine.writing.english import read_words
from rapback.engine.writing.hindi import HINDI, MODEL, HindiVoice
from rapback.engine.writing.hindi_critic import KINDS, phrases
from rapback.engine.writing.hindi_header import SONG, VERSE

_MOST_PASSAGES = 10_000
_MOST_NEW_WORDS = 2000
_PASSES, _RATE, _BATCH = 3, 5e-4, 512
_PHRASES = "phrases.safetensors"


def train(job: Job) -> Trained:
    learnt, held = (list(map(_song, part)) for part in passages(job, _MOST_PASSAGES))
    lines = [line for song in learnt for line in song.lines]
    uses = Counter(word for line in lines for word in line)
    numbered = Tokenizer.from_file(str(HINDI / "tokenizer.json")).get_vocab()
    # A word that it meets once, it can't learn to use.
    new = [word for word, count in uses.most_common() if count > 1 and word not in numbered]
    tokens = [*sorted(numbered, key=numbered.__getitem__), *new[:_MOST_NEW_WORDS]]
    tokenizer, known, chance = build_tokenizer(tokens), set(tokens), Random(0)
    topics = topic_weights(learnt, known)

    def batches_of(songs: list[Song]) -> list[Batch]:
        sheets = (sheet for song in songs for sheet in song_sheets(song, known, topics, chance))
        # Headed as a plain request is, so that such a request calls up their manner.
        return make_batches([s.replace(SONG, VERSE) for s in sheets], tokenizer, chance, _BATCH)

    batches = [batch for _ in range(job.options.passes or _PASSES) for batch in batches_of(learnt)]
    torch.manual_seed(0)
    logging.disable_progress_bar()
    model = LlamaForCausalLM.from_pretrained(HINDI, dtype=torch.float32)
    model.resize_token_embeddings(len(tokens), pad_to_multiple_of=32, mean_resizing=False)
    model.model.norm.weight.data *= TEMPERATURE
    schedule = Schedule(_RATE, warmup=4, decay=0.7, report_every=report_every(len(batches)))
    checkpoint = job.work / f"tuning-{len(tokens)}.safetensors"
    loss = fit(model.to(job.device), batches, batches_of(held), schedule, checkpoint, job.report)
    model.model.norm.weight.data /= TEMPERATURE
    model.to("cpu", torch.float16).save_pretrained(job.out)
    (job.out / "generation_config.json").unlink(missing_ok=True)
    tokenizer.save(str(job.out / "tokenizer.json"), pretty=False)

    endings = Counter(line[-1] for line in lines)
    words = {word: endings[word] for word in uses if word in known and _is_written(word)}
    (job.out / WORDS).write_text(json.dumps(words), "utf-8")
    save_lines(job.lyrics.heard, job.out / LINES, besides=HINDI / LINES)
    # The critic trusts the phrases that it has met, and must now trust this writer's.
    own = (phrase for line in lines for source in KINDS for phrase in phrases(line, source))
    save_lines(own, job.out / _PHRASES, besides=HINDI / _PHRASES)
    shutil.copyfile(HINDI / "critic.json", job.out / "critic.json")
    return Trained(MODEL, loss)


def _song(passage: Passage) -> Song:
    return Song("", None, [tuple(map(key_of, line.words)) for line in passage])


def _is_written(word: str) -> bool:
    return word.isascii() and word.isalpha() and word == key_of(word)


def load(stored: Stored) -> HindiVoice:
    words = read_words(HINDI / "words.tsv")
    for word, endings in json.loads((stored.folder / WORDS).read_text("utf-8")).items():
        if manners.is_clean_word(word):
            words[word] = words.get(word, 0) + endings
    voice = HindiVoice(stored.settings, stored.folder, words)
    voice.info = stored.info
    voice.warm()
    return voice
