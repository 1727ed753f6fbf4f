import json
from itertools import combinations

import pronouncing
import pytest
import torch
from form_check import faults
from safetensors.torch import load_file

from rapback.bot.commands.fix import FIXED
from rapback.engine.corpus.lyrics import mark_of, read_lyrics, words_of
from rapback.engine.guest.voice import GUEST
from rapback.engine.model.source import Source
from rapback.engine.recipes.networks import WEIGHTS, Gru, Lstm
from rapback.engine.recipes.words import Vocabulary
from rapback.engine.schemas.errors import BadRequestError
from rapback.engine.sound.hindi.rhyme import PAPER_BUCKETS
from rapback.engine.training.lora import Adapted
from rapback.engine.voices.shelf import Shelf
from rapback.engine.writing.english import ADAPTERS


@pytest.mark.parametrize("voice", ["mine", "grover", "heeding"])
def test_english_recipes_keep_form(rap, voice):
    verse = rap(voice, scheme="AABB", meter="8", stanzas=2)
    assert verse.voice == voice
    assert faults(verse.text, "AABB", "8", stanzas=2) == []
    seeded = rap(voice, scheme="ABAB", line="I left my keys inside the car today")
    assert faults(seeded.text, "ABAB", "flow", seeded=True) == []


@pytest.mark.parametrize("voice", ["mera", "trigram", "lstm"])
@pytest.mark.parametrize("meter", ["flow", "9"])
def test_hindi_recipes_keep_form_and_copy_nothing(rap, lyrics, voice, meter):
    verse = rap(voice, scheme="ABAB", meter=meter)
    assert (verse.voice, verse.language) == (voice, "hi")
    for one, other in combinations(verse.lines, 2):
        assert (one.bucket == other.bucket) == (one.letter == other.letter)
    assert meter == "flow" or {line.syllables for line in verse.lines} == {9}
    sung = read_lyrics(lyrics / "hi.txt").heard
    assert not {mark_of(words_of(line.text, "hi"), "hi") for line in verse.lines} & sung


@pytest.mark.parametrize("voice", ["mine", "mera", "grover", "trigram", "lstm"])
def test_a_folder_holds_only_safetensors_and_json(trained, voice):
    folder = trained(voice)
    assert {path.suffix for path in folder.iterdir()} == {".json", ".safetensors"}
    assert len({path.stat().st_mode for path in folder.iterdir()}) == 1
    assert json.loads((folder / "voice.json").read_text())["format"] == 1


@pytest.mark.parametrize("pattern", ["1010101010", "0101x1"])
def test_grover_reads_stress_strictly(rap, pattern):
    for line in rap("grover", scheme="AA", meter=pattern).text.lower().splitlines():
        said = "".join(pronouncing.stresses_for_word(word)[0] for word in line.split())
        marks = zip(said.replace("2", "1"), pattern, strict=True)
        assert all(slot in (mark, "x") for mark, slot in marks)


def test_a_drawn_voice_follows_the_seed_and_the_servers_rules(rap):
    verse = rap("grover")
    assert rap("grover").text == verse.text != rap("grover", seed=1).text
    words = verse.text.lower().split()
    assert not set(rap("grover", blocked_words=words).text.lower().split()) & set(words)
    assert "nearest sound" in rap("grover", scheme="AA", line="I peel an orange").notes[0]
    answer = rap("grover", text="you cannot rap at all today")
    assert faults(f"You cannot rap at all today\n{answer.lines[0].text}", "AA", "flow") == []


def test_attention_is_the_papers_step_by_step():
    torch.manual_seed(0)
    network, tokens = Gru(20, attention=True), torch.tensor([[3, 7, 7, 1, 12]])
    joined = torch.nn.Linear(2 * Gru.WIDTH, 1)
    joined.weight.data[:, : Gru.WIDTH] = network.attention.weight
    hidden, words = torch.zeros(1, 1, Gru.WIDTH), network.embedding(tokens)[0]
    for count in range(1, 6):
        scores = joined(torch.cat([words[:count], hidden[0].expand(count, -1)], 1))
        _, hidden = network.layer((scores.softmax(0) * words[:count]).sum(0)[None, None], hidden)
    assert torch.allclose(network.states(tokens)[0, -1], hidden[0, 0], atol=1e-5)


def test_the_trigram_grows_lines_from_sung_endings_in_the_papers_buckets(rap, lyrics):
    sung = [line.words for line in read_lyrics(lyrics / "hi.txt").lines]
    pairs = {line[at : at + 2] for line in sung for at in range(len(line) - 1)}
    for line in rap("trigram", scheme="ABC").lines:
        words = words_of(line.text, "hi")
        assert line.bucket in PAPER_BUCKETS
        assert words[-2:] in {each[-2:] for each in sung}
        assert {words[at : at + 2] for at in range(len(words) - 1)} <= pairs


def test_the_lstm_has_the_papers_sizes_and_learns_backwards(trained, lyrics):
    words, weights = Vocabulary.load(trained("lstm")), load_file(trained("lstm") / WEIGHTS)
    assert weights["embedding.weight"].shape[1] == 50
    assert weights["layers.weight_hh_l1"].shape == (4 * 128, 128)
    (network := Lstm(len(words))).load_state_dict(weights)
    lines = [line.words for line in read_lyrics(lyrics / "hi.txt").lines[:20]]
    tokens = torch.from_numpy(words.encode(lines))[None]
    assert network.loss(tokens.flip(1)) < network.loss(tokens) - 0.5


def test_the_lstm_trains_with_the_papers_optimiser(trained, monkeypatch):
    made, sgd = [], torch.optim.SGD
    monkeypatch.setattr(torch.optim, "SGD", lambda *a, **k: made.append(sgd(*a, **k)) or made[0])
    trained("sgd")
    assert [made[0].param_groups[0][key] for key in ("lr", "momentum")] == [0.001, 0.9]
    assert made[0].state


def test_a_tuned_voice_learns_new_words_but_no_swearing_and_no_line(trained, settings):
    trained("mine")
    kit = Shelf(settings).find("mine").load().kit("fast")
    assert "silo" in kit.lexicon.by_key
    assert not {"fucking", "shit"} & kit.lexicon.by_key.keys()
    for line in (
        "A walrus drove my tractor down the lane",
        "This shit is on my shoe and on my phone",
        "I ordered a pizza with extra cheese",
    ):
        assert kit.craft.is_copy(words_of(line, "en"))
    assert not kit.craft.is_copy(words_of("A walrus drove my wagon down the lane", "en"))


def test_a_tuned_voice_starts_from_the_shipped_adapter_and_outlives_it(
    rapback, lyrics, settings, tmp_path, monkeypatch
):
    (shipped := tmp_path / "shipped").mkdir()
    start = Adapted(Source(settings.model), 3, 1, torch.device("cpu"))
    for up in start.ups.values():
        up.data.normal_(std=0.05)
    start.save(shipped / "adapter.safetensors")
    before = load_file(shipped / "adapter.safetensors")
    monkeypatch.setitem(ADAPTERS, settings.model, shipped)
    rapback("train", lyrics / "few.txt", "--name", "heir", voices_dir=tmp_path)
    after = load_file(tmp_path / "heir/adapter.safetensors")
    assert after.keys() == before.keys()
    assert all(0 < (after[key] - before[key]).abs().max() < 0.02 for key in before)
    (shipped / "adapter.safetensors").unlink()
    assert rapback("rap", "AA", "--voice", "heir", "--effort", "fast", voices_dir=tmp_path)


@pytest.mark.parametrize(
    ("file", "options", "cause"),
    [
        ("en.txt", ["--name", "../up"], "letters, digits"),
        *(("en.txt", ["--name", name], "built-in") for name in ("Hindi", GUEST, FIXED)),
        ("en.txt", ["--name", "a", "--recipe", "gpt"], "no recipe"),
        ("en.txt", ["--name", "a", "--recipe", "bollyrics-lstm"], "for lyrics in hi"),
        ("en.txt", ["--name", "a", "--attention"], "no --attention"),
        ("hi.txt", ["--name", "a", "--language", "en"], "another language"),
        ("none.txt", ["--name", "a"], "no file"),
    ],
)
def test_bad_requests_name_the_cause_and_leave_nothing(
    rapback, lyrics, tmp_path, file, options, cause
):
    with pytest.raises(BadRequestError, match=cause):
        rapback("train", lyrics / file, *options, voices_dir=tmp_path)
    assert list(tmp_path.iterdir()) == []
