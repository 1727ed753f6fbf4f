"""Compiling the kernels in kernels/ for this processor, once, and calling them."""

import ctypes
import hashlib
import logging
import os
import shlex
import shutil
import subprocess
from contextlib import suppress
from ctypes import c_double, c_int64, c_void_p
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from torch import Tensor

from rapback.engine.model.files import keep_file
from rapback.engine.settings import EngineSettings

log = logging.getLogger(__name__)

_SOURCES = Path(__file__).with_name("kernels")
# OpenMP's threads are the ones that torch has started already.
_FLAGS = ["-O3", "-march=native", "-fno-math-errno", "-fopenmp", "-fPIC", "-shared"]
_USUAL_HEAD = 64


def _fields(kind: type, names: str) -> list[tuple[str, type]]:
    return [(name, kind) for name in names.split()]


class Linear(ctypes.Structure):
    _fields_ = _fields(c_void_p, "panels bias") + _fields(c_int64, "inputs outputs")


class Layer(ctypes.Structure):
    _fields_ = _fields(Linear, "qkv out gate_up down") + _fields(
        c_void_p, "before between head_norm"
    )


class Step(ctypes.Structure):
    _fields_ = (
        _fields(c_int64, "threads count heads kv_heads block longest")
        + _fields(c_double, "epsilon")
        + _fields(c_void_p, "positions paths cos sin wide heard coded used")
    )


def at(tensor: Tensor | None) -> int | None:
    return None if tensor is None else tensor.data_ptr()


def room_for_codes(rows: int, inputs: int) -> Tensor:
    return torch.empty(rows + 16, inputs + 64, dtype=torch.uint8)


def call(name: str, *arguments: ctypes.Structure | Tensor | int, head: int = _USUAL_HEAD) -> None:
    def passed(argument: ctypes.Structure | Tensor | int) -> object:
        if isinstance(argument, Tensor):
            return c_void_p(argument.data_ptr())
        return c_int64(argument) if isinstance(argument, int) else ctypes.byref(argument)

    getattr(_library(head), name)(*map(passed, arguments))


def kernels(head: int = _USUAL_HEAD) -> bool:
    """Say whether there are kernels for attention heads of this size, compiling them if need be."""
    return head % 16 == 0 and _library(head) is not None


@cache
def _library(head: int) -> ctypes.CDLL | None:
    compiler, extra = (shlex.split(os.environ.get(name, "")) for name in ("CC", "CFLAGS"))
    command = [*(compiler or ["gcc"]), *_FLAGS, *extra, f"-DSIZE={head}"]
    try:
        # The compiler's macros name its version and every feature of this processor.
        digest = hashlib.sha256(_run([*command, "-E", "-dM", "-x", "c", os.devnull]))
        for source in sorted(_SOURCES.glob("*.[ch]")):
            digest.update(source.read_bytes())
        kept = EngineSettings().cache_dir / "kernels" / f"{digest.hexdigest()[:16]}.so"
        with suppress(OSError):
            return ctypes.CDLL(str(kept.absolute()))
        with TemporaryDirectory() as scratch:
            built = Path(scratch, kept.name)
            _run([*command, str(_SOURCES / "step.c"), "-o", str(built), "-lm"])
            keep_file(kept, lambda partial: shutil.copy(built, partial))
            return ctypes.CDLL(str(kept.absolute() if kept.exists() else built))
    except (OSError, subprocess.CalledProcessError) as error:
        log.info("With gcc and AVX2, verses would come up to twice as fast. (%s)", error)
        return None


def _run(command: list[str]) -> bytes:
    return subprocess.run(command, capture_output=True, check=True).stdout
