"""Loading a model to write with: its adapter merged in, and its int8 weights kept on disk."""

from contextlib import suppress
from functools import partial
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from rapback.engine.model.files import fingerprint, keep_file, make_way
from rapback.engine.model.gpu_stepper import lane_for
from rapback.engine.model.linear import Int8Linear, Packer, frozen_linear, has_int8, pack, quantise
from rapback.engine.model.source import Source
from rapback.engine.model.transformer import Transformer
from rapback.engine.schemas.errors import SetupError

_PACKING = b"hadamard-64-int8-packed"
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

    if not has_int8(device):
        model = Transformer(source, lambda name: frozen_linear(weight(name), device), device)
        lane_for(model)
        return model
    folder, packer = cache and _packing_folder(cache / "packed", source, adapter), Packer()

    def packed(name: str) -> tuple[Tensor, Tensor]:
        path = folder and folder / f"{name}.safetensors"
        with suppress(OSError, SafetensorError):
            if path and (found := packer.restored(kept := load_file(path))) is not None:
                return found, kept["scales"]
        codes, scales = quantise(weight(name))
        made = pack(codes)
        if path:
            keep_file(path, partial(save_file, packer.saved(made) | {"scales": scales}))
        return made, scales

    return Transformer(source, lambda name: Int8Linear(*packed(name)), device)


def _packing_folder(root: Path, source: Source, adapter: Path | None) -> Path:
    folder = root / fingerprint(_PACKING + (adapter.read_bytes() if adapter else b""), source.files)
    make_way(folder, _KEPT_PACKINGS)
    return folder
