"""Time rapback beside its peers, on an idle machine. docs/speed.md says what each row means.

python benchmarks/speed.py --gguf FOLDER [--quick] [--rows steps verses start]
python benchmarks/speed.py --rows gpu [--random-weights FOLDER]
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, median

import numpy as np
import torch
from form_check import faults
from prompted import asking, examples, quatrain
from speed_timing import TOPICS, ModelClock, rap, timed, written
from transformers import AutoModelForCausalLM, PreTrainedModel, logging

from rapback.engine.model.decoder import Decoder
from rapback.engine.model.loading import load_model
from rapback.engine.model.source import Source
from rapback.engine.settings import LARGE_MODEL, SMALL_MODEL, EngineSettings
from rapback.engine.studio import Studio

CPU = torch.device("cpu")
PROMPT, STEPS, SAMPLE, BATCH = 48, 9, 46, 32


def gguf(options: argparse.Namespace, name: str) -> Path:
    path = options.gguf / f"{name.split('/')[-1]}-Q8_0.gguf"
    if not path.exists():
        sys.exit(f"{path} is missing: docs/speed.md says how to make it.")
    return path


def our_steps(decoder: Decoder, prompt: list[int], columns: list[list[int]]) -> Iterator[None]:
    nodes = [decoder.feed([(None, prompt)])[0][-1]] * len(columns[0])
    for tokens in columns:
        yield
        decoder.keep(nodes)
        branches = [(node, [token]) for node, token in zip(nodes, tokens, strict=True)]
        nodes = [node for (node,) in decoder.feed(branches)]
    yield


def step_seconds(steps: Iterator[object]) -> float:
    next(steps)  # The prompt.
    return median(timed(next, steps)[0] for _ in range(STEPS))


def reference(source: Source, dtype: torch.dtype) -> PreTrainedModel:
    return AutoModelForCausalLM.from_pretrained(source.folder, dtype=dtype)


def steps(options: argparse.Namespace) -> None:
    from speed_llama import LlamaCpp

    for name in options.models:
        source = Source(name)
        model = load_model(source, None, CPU, EngineSettings().cache_dir)
        text = source.tokenizer.encode(examples()).ids
        peers = [LlamaCpp(gguf(options, name), flash) for flash in (True, False)]
        for width in (16, 32):
            columns = [[1000 + step * width + at for at in range(width)] for step in range(STEPS)]
            ours = step_seconds(our_steps(Decoder(model), text[:PROMPT], columns))
            theirs = min(step_seconds(peer.steps(text[:PROMPT], columns)) for peer in peers)
            print(
                f"step of {width}, {name}: {1e3 * ours:.0f} ms; "
                f"llama.cpp {1e3 * theirs:.0f} ms; {theirs / ours:.1f}x"
            )
        exact = reference(source, torch.float32)(torch.tensor([text])).logits[0].log_softmax(1)
        found = np.stack([node.following for node in Decoder(model).feed([(None, text)])[0]])
        divergence = (exact.exp() * (exact - torch.from_numpy(found))).sum(1).mean()
        print(f"KL to fp32, {name}: {divergence:.3f} over {len(text)} tokens")


def verses(options: argparse.Namespace) -> None:
    (studio := Studio(EngineSettings(device="cpu"))).warm()
    seconds = {}
    for effort in ("fast", "normal"):
        name = rap(studio, len(TOPICS) - 1, effort).model
        with ModelClock() as clock:
            times = [timed(rap, studio, at, effort)[0] for at in range(options.verses)]
        seconds[effort] = name, fmean(times)
        print(
            f"quatrain at {effort}, {name}: {fmean(times):.2f} s, "
            f"{1 - clock.seconds / sum(times):.1%} outside the model; {clock.per(len(times))}"
        )
    name, ours = seconds["fast"]
    source = Source(name)
    prompt = torch.tensor([source.tokenizer.encode(asking(TOPICS[0], "ABAB")).ids])
    for dtype in (torch.float32, torch.bfloat16):
        generate = reference(source, dtype).generate
        generate(prompt, max_new_tokens=2, pad_token_id=0)
        length = {"min_new_tokens": SAMPLE, "max_new_tokens": SAMPLE}
        theirs, _ = timed(generate, prompt, do_sample=True, pad_token_id=0, **length)
        print(f"transformers.generate, {dtype}: {theirs:.2f} s; fast is {theirs / ours:.1f}x")
    del generate
    until_one_passes(options, source, ours)


def until_one_passes(options: argparse.Namespace, source: Source, ours: float) -> None:
    """The share that passes comes from batches, since one sample at a time would take hours."""
    from speed_llama import LlamaCpp

    peer, tokenizer = LlamaCpp(gguf(options, source.name), flash=True), source.tokenizer

    def tries(at: int, count: int) -> tuple[float, int]:
        topic, scheme = written(at)
        prompt = tokenizer.encode(examples() + asking(topic, scheme)).ids
        peer.read(prompt)
        took, samples = timed(peer.sample, count, lambda one: tokenizer.decode(one).count("\n") > 3)
        texts = (quatrain(tokenizer.decode(tokens)) for tokens in samples)
        return took, sum(not faults(text, scheme, "flow") for text in texts)

    single = fmean(tries(at, 1)[0] for at in range(2))
    batches, end = [], time.monotonic() + options.patience
    while len(batches) < 2 or time.monotonic() < end or len(batches) % 2:
        batches.append(tries(len(batches), BATCH))
    took, passed = map(sum, zip(*batches, strict=True))
    count, bound = BATCH * len(batches), "" if passed else "over "
    print(f"llama.cpp, prompted: {passed} of {count} samples keep form")
    for way, total in (("one at a time", single * count), (f"{BATCH} at a time", took)):
        each = total / max(passed, 1)
        print(f"  {way}: {bound}{each:.0f} s a verse; fast is {bound}{each / ours:.0f}x")


def start(options: argparse.Namespace) -> None:
    def command(*words: str) -> float:
        line = [sys.executable, "-m", "rapback.cli", *words]
        return timed(subprocess.run, line, check=True, capture_output=True)[0]

    studio, (topic, scheme) = Studio(EngineSettings()), written(0)
    rap(studio, 0)
    warm = timed(rap, studio, 0)[0]
    cold = min(command("rap", scheme, "--about", topic, "--seed", "0") for _ in range(2))
    print(f"rapback rap: {cold:.1f} s; warm {warm:.1f} s; {cold - warm:.1f} s more")
    print(f"rapback --help: {median(command('--help') for _ in range(5)):.2f} s")


def gpu(options: argparse.Namespace) -> None:
    from speed_gpu import time_gpu

    time_gpu(options.random_weights, options.replicas, 3 * options.verses)


def main() -> None:
    rows = {row.__name__: row for row in (steps, verses, start, gpu)}
    usual = ["gpu"] if torch.cuda.is_available() else ["steps", "verses", "start"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=rows, default=usual)
    parser.add_argument("--gguf", type=Path, default=Path(), help="has SmolLM2-*-Q8_0.gguf")
    parser.add_argument("--models", nargs="+", default=[SMALL_MODEL, LARGE_MODEL])
    parser.add_argument("--quick", action="store_true", help="fewer verses and samples")
    parser.add_argument("--random-weights", type=Path, help="has config.json and tokenizer.json")
    parser.add_argument("--replicas", type=int, nargs="*", default=[1, 8], help="under load")
    options = parser.parse_args()
    options.verses, options.patience = (4, 30) if options.quick else (20, 600)
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    print(f"torch {torch.__version__}, {torch.get_num_threads()} threads")
    with torch.no_grad():
        for row in options.rows:
            rows[row](options)


if __name__ == "__main__":
    main()
