"""Frozen linear layers: int8 on x86 processors, plain floats elsewhere.

Plain int8 ruins a language model, because a few channels are far larger than the rest. Turning
inputs and weights by the same Hadamard matrix leaves the product alone and spreads those channels
out, with no calibration data. Every private torch operator that rapback uses is in this file.
"""

import ctypes
import math
import platform
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

import torch
from torch import Tensor

_LARGEST_TURN = 64
_careful_rows: ContextVar[Tensor | None] = ContextVar("careful_rows", default=None)


@contextmanager
def careful_with(rows: Tensor) -> Iterator[None]:
    """Multiply these rows twice in int8 layers: the second time, what their rounding lost."""
    before = _careful_rows.set(rows if len(rows) else None)
    try:
        yield
    finally:
        _careful_rows.reset(before)


def has_int8(device: torch.device) -> bool:
    return (
        device.type == "cpu"
        and platform.machine().lower() in ("x86_64", "amd64")
        and hasattr(torch.ops.onednn, "qlinear_pointwise")
    )


@cache
def has_vnni() -> bool:
    """Say whether the processor has AVX-512's int8 dot product, which triples the speed."""
    return torch.backends.cpu.get_cpu_capability() == "AVX512" and torch.cpu._is_vnni_supported()


@cache
def _hadamard(size: int) -> Tensor:
    with torch.inference_mode(False):
        matrix = torch.ones(1, 1)
        while len(matrix) < size:
            matrix = torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), matrix)
        return matrix / math.sqrt(size)


def _turn(rows: Tensor) -> Tensor:
    size = math.gcd(rows.shape[1], _LARGEST_TURN)
    # oneDNN's product, since torch's default runs at half speed on AMD processors.
    blocks = rows.reshape(-1, size)
    turned = torch.ops.mkldnn._linear_pointwise(blocks, _hadamard(size), None, "none", [], "")
    return turned.view(rows.shape)


def _peak(rows: Tensor) -> Tensor:
    return torch.maximum(rows.amax(1, True), rows.amin(1, True).neg_()).clamp_min_(1e-30)


def quantise(weight: Tensor) -> tuple[Tensor, Tensor]:
    """Give a weight as turned int8 codes [out, in], with a scale for each row."""
    codes, scales = [], []
    for rows in weight.split(1024):  # A piece at a time stays in the processor's cache.
        turned = _turn(rows.float())
        scale = _peak(turned) / 127
        codes.append(turned.div_(scale).round_().to(torch.int8))
        scales.append(scale[:, 0])
    return torch.cat(codes), torch.cat(scales)


def pack(codes: Tensor) -> Tensor:
    """Lay codes out as oneDNN wants them on this processor."""
    return torch.ops.onednn.qlinear_prepack(codes, [32, codes.shape[1]])


class Packer:
    """Saves and restores packed weights as bytes, since packing a model takes seconds.

    One pattern is packed for each shape. It lends its layout to the weights that are restored,
    and its checksum tells whether saved bytes are in that layout.
    """

    def __init__(self) -> None:
        self._patterns: dict[tuple[int, int], tuple[Tensor, int]] = {}

    def saved(self, packed: Tensor) -> dict[str, Tensor]:
        inputs, outputs = packed.shape
        layout = torch.tensor([outputs, inputs, self._pattern(outputs, inputs)[1]])
        return {"bytes": _bytes(packed).clone(), "layout": layout}

    def restored(self, saved: dict[str, Tensor]) -> Tensor | None:
        outputs, inputs, layout = saved["layout"].tolist()
        pattern, checksum = self._pattern(outputs, inputs)
        if layout != checksum:
            return None
        _bytes(packed := pattern.clone()).copy_(saved["bytes"])
        return packed

    def _pattern(self, outputs: int, inputs: int) -> tuple[Tensor, int]:
        if (outputs, inputs) not in self._patterns:
            rows, columns = (torch.arange(outputs) % 61).char(), (torch.arange(inputs) % 67).char()
            packed = pack(rows[:, None] - columns)
            self._patterns[outputs, inputs] = packed, zlib.crc32(_bytes(packed).numpy().data)
        return self._patterns[outputs, inputs]


def _bytes(packed: Tensor) -> Tensor:
    """A view, which must not outlive the packed weight."""
    memory = ctypes.c_uint8 * torch.ops.mkldnn._nbytes(packed)
    return torch.frombuffer(
        memory.from_address(torch.ops.mkldnn.data_ptr(packed)), dtype=torch.uint8
    )


class Int8Linear:
    def __init__(self, packed: Tensor, scales: Tensor) -> None:
        self._packed = packed
        self._scales = scales.clone()
        self._zeros = torch.zeros(len(scales), dtype=torch.long)
        # Without VNNI, sums of two products saturate at 16 bits, so inputs give up a bit.
        self._zero = 128 if has_vnni() else 64

    def __call__(self, rows: Tensor) -> Tensor:
        turned = _turn(rows)
        scale = _peak(turned).div_(self._zero - 1)
        turned.mul_(scale.reciprocal())
        if (again := _careful_rows.get()) is None:
            return self._multiply(turned).mul_(scale)
        lost = (turned[again] - turned[again].add(0.5).floor()) * self._zero
        result, rest = self._multiply(torch.cat([turned, lost])).split([len(rows), len(again)])
        return result.index_add_(0, again, rest, alpha=1 / self._zero).mul_(scale)

    def _multiply(self, rows: Tensor) -> Tensor:
        codes = rows.add_(self._zero + 0.5).byte()
        return torch.ops.onednn.qlinear_pointwise(
            *(codes, 1.0, self._zero),
            *(self._packed, self._scales, self._zeros),
            *(None, 1.0, 0, torch.float32, "none", [], ""),
        )


class FloatLinear:
    def __init__(self, weight: Tensor) -> None:
        self._weight = weight

    def __call__(self, rows: Tensor) -> Tensor:
        return torch.nn.functional.linear(rows, self._weight)


def frozen_linear(weight: Tensor, device: torch.device) -> Int8Linear | FloatLinear:
    """Give the fastest layer that this device has for a weight [out, in]."""
    if has_int8(device):
        codes, scales = quantise(weight)
        return Int8Linear(pack(codes), scales)
    return FloatLinear(weight.to(device, float_type(device)))


def float_type(device: torch.device) -> torch.dtype:
    return torch.bfloat16 if device.type == "cuda" else torch.float32
