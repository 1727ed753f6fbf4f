"""A tiny model with random weights: it writes nonsense, through the real search."""

import asyncio
import socket
import threading
import time
import urllib.error
import urllib.request
from contextlib import contextmanager

from rapback.checkpoints import CHECKPOINTS


def make_tiny_model(folder, kind="llama", **options):
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers, trainers
    from transformers import AutoConfig, AutoModelForCausalLM

    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    rows = (row.split("\t") for row in (CHECKPOINTS / "english/words.tsv").read_text().splitlines())
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    tokenizer.train_from_iterator(
        (f" {word}" for word, endings in rows if float(endings) >= 2),
        trainers.BpeTrainer(vocab_size=2048, initial_alphabet=alphabet, show_progress=False),
    )
    config = AutoConfig.for_model(
        kind,
        vocab_size=2048,
        hidden_size=64,
        intermediate_size=128,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        initializer_range=0.1,
        **options,
    )
    torch.manual_seed(0)
    model = AutoModelForCausalLM.from_config(config).eval()
    for weight in model.parameters():
        if weight.dim() == 1:  # Norms and biases start as ones and zeros, which would hide a slip.
            weight.data += 0.1 * torch.randn_like(weight)
    model.save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    return model


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until_healthy(url, alive=lambda: True):
    for _ in range(6000):
        assert alive(), "the engine stopped while it was starting"
        try:
            with urllib.request.urlopen(f"{url}/healthz", timeout=30):
                return
        except urllib.error.URLError:
            time.sleep(0.05)
    raise AssertionError("the engine never became healthy")


@contextmanager
def running_engine(settings):
    """Run the real server on loopback, in a thread with an event loop of its own."""
    from rapback.engine.server.serving import serve

    port, loop, stop = free_port(), asyncio.new_event_loop(), asyncio.Event()
    serving = serve(settings, "127.0.0.1", port, stop)
    thread = threading.Thread(target=loop.run_until_complete, args=[serving], daemon=True)
    thread.start()
    try:
        wait_until_healthy(url := f"http://127.0.0.1:{port}", thread.is_alive)
        yield url
    finally:
        loop.call_soon_threadsafe(stop.set)
        thread.join()
        loop.close()
