"""A Hugging Face model's files: finding them, and reading its weights a piece at a time."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import snapshot_download
from huggingface_hub.errors import HFValidationError
from safetensors import safe_open
from tokenizers import Tokenizer
from torch import Tensor

from rapback.engine.schemas.errors import SetupError, UnavailableError

ARCHITECTURES = ("llama", "mistral", "qwen2", "qwen3")
_FILES = ["config.json", "tokenizer.json", "model*.safetensors", "model.safetensors.index.json"]
# Projections that read the same input are joined, so that it is prepared once.
_JOINED = {
    "qkv": ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    "out": ("self_attn.o_proj",),
    "gate_up": ("mlp.gate_proj", "mlp.up_proj"),
    "down": ("mlp.down_proj",),
}
PROJECTIONS = tuple(_JOINED)


@dataclass(frozen=True)
class Shape:
    layers: int
    heads: int
    kv_heads: int
    head_size: int
    epsilon: float


def fetch(name: str, files: list[str]) -> Path:
    """Give the folder of a model, downloading it, with progress bars, only if it isn't here."""
    if Path(name).is_dir():
        return Path(name)
    try:
        try:
            folder = Path(snapshot_download(name, allow_patterns=files, local_files_only=True))
            if _is_whole(folder, files):
                return folder
        except FileNotFoundError:
            pass
        folder = Path(snapshot_download(name, allow_patterns=files))
    except HFValidationError as error:
        raise SetupError(f"'{name}' is neither a folder nor a Hugging Face model name.") from error
    except Exception as error:  # The hub passes on its HTTP library's errors, which vary.
        raise UnavailableError(
            f"The model {name} isn't on this machine and couldn't be downloaded. "
            "Check its name, and connect to the internet for the first run."
        ) from error
    return folder


def _is_whole(folder: Path, files: list[str]) -> bool:
    """An interrupted download leaves a folder that lacks some files."""
    index = folder / "model.safetensors.index.json"
    wanted = [file for file in files if file != index.name]
    if index.exists():
        wanted += json.loads(index.read_text())["weight_map"].values()
    return all(any(folder.glob(file)) for file in set(wanted))


def read_tensor(path: Path, name: str) -> Tensor:
    # Opened afresh each time: pages of a file that stays mapped count as memory in use.
    with safe_open(path, "pt") as file:
        return file.get_tensor(name)


class Source:
    def __init__(self, name: str) -> None:
        self.name = name
        self.folder = fetch(name, _FILES)
        if not _is_whole(self.folder, _FILES):
            raise SetupError(f"{name} needs config.json, tokenizer.json and safetensors weights.")
        self.config: dict[str, Any] = json.loads((self.folder / "config.json").read_text())
        if (kind := self.config.get("model_type")) not in ARCHITECTURES:
            raise SetupError(
                f"{name} is a {kind} model; rapback runs these: {', '.join(ARCHITECTURES)}."
            )
        self.tokenizer = Tokenizer.from_file(str(self.folder / "tokenizer.json"))
        # Users' text that spells a control token stays text.
        self.tokenizer.encode_special_tokens = True
        self.files = sorted(self.folder.glob("model*.safetensors"))
        self._homes: dict[str, Path] = {}
        for path in self.files:
            with safe_open(path, "pt") as file:
                self._homes |= dict.fromkeys(file.keys(), path)
        heads = self.config["num_attention_heads"]
        self.shape = Shape(
            layers=self.config["num_hidden_layers"],
            heads=heads,
            kv_heads=self.config.get("num_key_value_heads") or heads,
            head_size=self.config.get("head_dim") or self.config["hidden_size"] // heads,
            epsilon=self.config["rms_norm_eps"],
        )

    def __contains__(self, name: str) -> bool:
        return name in self._homes

    def tensor(self, name: str) -> Tensor:
        return read_tensor(self._homes[name], name)

    def projection(self, name: str, part: str = "weight") -> Tensor:
        """Read `head`, or a layer's joined projection such as `3.qkv`."""
        if name == "head":
            own = "lm_head.weight"
            return self.tensor(own if own in self else "model.embed_tokens.weight")
        layer, kind = name.split(".")
        return torch.cat([self.tensor(f"model.layers.{layer}.{p}.{part}") for p in _JOINED[kind]])

    def bias(self, name: str) -> Tensor | None:
        layer, kind = name.split(".")
        has_one = f"model.layers.{layer}.{_JOINED[kind][0]}.bias" in self
        return self.projection(name, "bias") if has_one else None

    def frequencies(self) -> Tensor:
        """The rotary embedding's angle for each position, by pair of channels."""
        rope = self.config.get("rope_parameters") or self.config.get("rope_scaling") or {}
        if (kind := rope.get("rope_type", "default")) == "llama3":
            # Imported only here, since it takes seconds.
            from transformers import AutoConfig
            from transformers.modeling_rope_utils import ROPE_INIT_FUNCTIONS

            return ROPE_INIT_FUNCTIONS[kind](AutoConfig.from_pretrained(self.folder))[0]
        if kind != "default" or "type" in rope:
            raise SetupError(f"{self.name} scales its positions in a way that rapback doesn't run.")
        theta = rope.get("rope_theta") or self.config.get("rope_theta", 10_000)
        return theta ** -(torch.arange(0, self.shape.head_size, 2) / self.shape.head_size)
