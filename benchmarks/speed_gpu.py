"""The GPU row of speed.py: a quatrain alone, beside transformers, and then under load."""

import math
import multiprocessing
import shutil
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory
from threading import Barrier

import torch
from form_check import faults
from speed_beams import beam_search
from speed_timing import ModelClock, rap, timed, written
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoModelForCausalLM

from rapback.engine.model.source import Source
from rapback.engine.settings import LARGE_MODEL, EngineSettings
from rapback.engine.studio import Studio
from rapback.engine.training.verses import read_verses
from rapback.engine.writing import english, gathering
from rapback.engine.writing.search_voice import SearchVoice

WIDTH, SEATS, LOAD_SECONDS, PEER_VERSES = 128, 4, 8, 6


def make_random_model(shape: Path, folder: Path, device: str) -> None:
    """Its tokens are about as likely as in real verses, or lines would be a few long words."""
    config = AutoConfig.from_pretrained(shape, tie_word_embeddings=False)
    tokenizer = Tokenizer.from_file(shutil.copy(shape / "tokenizer.json", folder))
    verses = read_verses(Path(__file__).parents[1] / "verses")
    text = "".join(f" {line}\n" for verse in verses for line in verse.lines)
    counts = torch.tensor(tokenizer.encode(text).ids).bincount(minlength=config.vocab_size) + 0.01
    torch.manual_seed(0)
    with torch.device(device):
        model = AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16)
    # One channel is so large in every token that it reaches the output layer as a constant.
    root = math.sqrt(config.hidden_size)
    model.get_input_embeddings().weight.data.normal_(0, 2)[:, 0] = 10 * root
    model.lm_head.weight.data.normal_(0, 4 / root)[:, 0] = counts.log() / root
    model.save_pretrained(folder)


def open_studio(name: str, device: str) -> tuple[Studio, SearchVoice]:
    studio = Studio(EngineSettings(model=name, device=device))
    english.ADAPTERS[name] = english.ADAPTERS[LARGE_MODEL]
    kit = (voice := studio.voices["rapback"]).kit("normal")
    kit = replace(kit, breadths={"normal": kit.breadths["normal"]._replace(stock=WIDTH)})
    if name != LARGE_MODEL:  # Random weights find every line poor, so the thresholds are lifted.
        gathering._UNFINISHED = gathering._UNLIKELY = -math.inf
        kit = replace(kit, craft=replace(kit.craft, stocks=lambda brief: True, forced=-1e3))
    voice.kit = lambda effort: kit
    for at in range(3):
        rap(studio, 50 + at)
    return studio, voice


def serve(name: str, device: str, together: Barrier, replica: int) -> list[float]:
    """Keep every seat busy for a while. Give the seconds of each verse that was done in time."""
    torch.set_num_threads(1)
    studio, _ = open_studio(name, device)
    together.wait(600)
    end = time.monotonic() + LOAD_SECONDS

    def seat(number: int) -> list[float]:
        times = []
        while time.monotonic() < end:
            times.append(timed(rap, studio, 97 * (replica * SEATS + number) + len(times))[0])
        return times[:-1]

    with ThreadPoolExecutor(SEATS) as pool:
        return [took for times in pool.map(seat, range(SEATS)) for took in times]


def alone(name: str, device: str, verses: int) -> None:
    studio, voice = open_studio(name, device)
    with ModelClock() as clock:
        times = [timed(rap, studio, at)[0] for at in range(verses)]
    print(
        f"quatrain, width {WIDTH}: {fmean(times):.3f} s, at most {max(times):.3f}, "
        f"{1 - clock.seconds / sum(times):.0%} outside the model; {clock.per(verses)}"
    )
    model = AutoModelForCausalLM.from_pretrained(Source(name).folder, dtype=torch.bfloat16)
    search = partial(beam_search, model.to(device), voice.kit("normal"), width=WIDTH)
    # The first pass warms its kernels, for the very shapes that are then timed.
    for _ in range(2):
        found = [timed(search, *written(at)) for at in range(PEER_VERSES)]
    theirs = fmean(took for took, _ in found)
    kept = sum(not faults(text, written(at)[1], "flow") for at, (_, text) in enumerate(found))
    print(
        f"transformers, {WIDTH} beams: {theirs:.2f} s, {kept} of {len(found)} keep form; "
        f"{theirs / fmean(times):.1f}x"
    )


def under_load(name: str, device: str, replicas: int) -> None:
    spawning = multiprocessing.get_context("spawn")
    with spawning.Manager() as manager, ProcessPoolExecutor(replicas, spawning) as pool:
        work = partial(serve, name, device, manager.Barrier(replicas))
        times = [took for done in pool.map(work, range(replicas)) for took in done]
    print(
        f"{replicas} engines of {SEATS} seats: {len(times) / LOAD_SECONDS:.1f} quatrains a second, "
        f"each in {median(times or [math.inf]):.1f} s"
    )


def time_gpu(shape: Path | None, replicas: list[int], verses: int, device: str = "cuda") -> None:
    print(torch.cuda.get_device_name(), "with random weights" if shape else "")
    with TemporaryDirectory() as folder:
        if shape:
            make_random_model(shape, Path(folder), device)
        alone(name := folder if shape else LARGE_MODEL, device, verses)
        torch.cuda.empty_cache()
        for count in replicas:
            under_load(name, device, count)
