"""Loading a model to write with: its adapter merged in, and its int8 weights kept on disk."""

from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from rapback.engine.model.files import fingerprint, keep_file, make_way
from rapback.engine.model.gpu_stepper import lane_for
from rapback.engine.model.linear import Int8Linear, frozen_linear, has_int8, quantise
from rapback.engine.model.source import Source
from rapback.engine.model.transformer import Linear, Transformer
from rapback.engine.schemas.errors import SetupError

_PACKING = b"hadamard-64-int8"
"""Names the cache's format: change it whenever `quantise` changes."""
_KEPT_PACKINGS = 4


def choose_device(name: str | None) -> torch.device:
    try:
        device = torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))
        torch.empty(0, device=device)
    except (RuntimeError, AssertionError) as error:
        raise SetupError(f"RAPBACK_DEVICE names '{name}', which torch can't use here.") from error
    return device


def load_model(
    source: Source, adapter: Path | None, device: torch.device, cache: Path | None = None
) -> Transformer:
    changes = load_file(adapter) if adapter else {}

    def weight(name: str) -> Tensor:
        base = source.projection(name)
        if f"{name}.up" not in changes:
            return base
        up, down = (changes[f"{name}.{side}"].to(device).float() for side in ("up", "down"))
        return base.to(device).float().addmm_(up, down)

    if not cache or not has_int8(device):
        model = Transformer(source, lambda name: frozen_linear(weight(name), device), device)
        lane_for(model)
        return model
    folder = _packing_folder(cache / "packed", source, adapter)

    def packed(name: str) -> Linear:
        path = folder / f"{name}.safetensors"
        try:
            kept = load_file(path)
        except (OSError, SafetensorError):
            kept = dict(zip(("codes", "scales"), quantise(weight(name)), strict=True))
            keep_file(path, lambda partial: save_file(kept, partial))
        return Int8Linear(kept["codes"], kept["scales"], spiky=name.endswith("down"))

    return Transformer(source, packed, device)


def _packing_folder(root: Path, source: Source, adapter: Path | None) -> Path:
    folder = root / fingerprint(_PACKING + (adapter.read_bytes() if adapter else b""), source.files)
    make_way(folder, _KEPT_PACKINGS)
    return folder
