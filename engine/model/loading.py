"""Loading a model to write with: its adapter merged in, and its int8 weights kept on disk."""

import hashlib
import logging
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from rapback.engine.model.linear import Int8Linear, frozen_linear, has_int8, quantise
from rapback.engine.model.source import Source
from rapback.engine.model.transformer import Linear, Transformer
from rapback.engine.schemas.errors import SetupError

log = logging.getLogger(__name__)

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
        return base.float().addmm_(changes[f"{name}.up"].float(), changes[f"{name}.down"].float())

    if not cache or not has_int8(device):
        return Transformer(source, lambda name: frozen_linear(weight(name), device), device)
    folder = _packing_folder(cache / "packed", source, adapter)

    def packed(name: str) -> Linear:
        path = folder / f"{name}.safetensors"
        if path.exists():
            return Int8Linear(**load_file(path))
        codes, scales = quantise(weight(name))
        _keep(path, {"codes": codes, "scales": scales})
        return Int8Linear(codes, scales)

    return Transformer(source, packed, device)


def _packing_folder(root: Path, source: Source, adapter: Path | None) -> Path:
    digest = hashlib.sha256(_PACKING + (adapter.read_bytes() if adapter else b""))
    for path in source.files:
        digest.update(f"{path.resolve()} {path.stat().st_size} {path.stat().st_mtime}".encode())
    folder = root / digest.hexdigest()[:16]
    if not folder.exists():
        # Each is as large as the model, and an upgrade leaves the last one unused.
        by_age = sorted(root.glob("*/"), key=lambda old: old.stat().st_mtime, reverse=True)
        for old in by_age[_KEPT_PACKINGS - 1 :]:
            shutil.rmtree(old, ignore_errors=True)
    return folder


def _keep(path: Path, tensors: dict[str, Tensor]) -> None:
    """Write whole or not at all. A full or read-only disk costs only the next start's speed."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent) as scratch:
            save_file(tensors, partial := Path(scratch, path.name))
            partial.replace(path)
    except Exception as error:  # safetensors reports the system's errors as its own.
        log.debug("Could not cache %s: %s", path, error)
