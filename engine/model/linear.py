"""Frozen linear layers: int8 on x86 processors, plain floats elsewhere.

Plain int8 ruins a language model, because a few channels are far larger than the rest. Turning
inputs and weights by the same Hadamard matrix leaves the product alone and spreads those channels
out, with no calibration data. Every private torch operator that rapback uses is in this file.
"""

import math
import platform
from collections.abc import Callable
from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from rapback.engine.model import native

TURN = 64
PANEL = 32
Panels = NDArray[np.void]
"""A weight in the order that kernels/linear.h reads it."""


def _panel_type(inputs: int) -> np.dtype[np.void]:
    fours = ("fours", np.int32, (inputs // 4, PANEL))  # Four codes to a number.
    return np.dtype([("scales", np.float32, PANEL), ("sums", np.int32, PANEL), fours])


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
    # oneDNN's product, since torch's default runs at half speed on AMD processors.
    blocks = rows.reshape(-1, TURN)
    turned = torch.ops.mkldnn._linear_pointwise(blocks, _hadamard(TURN), None, "none", [], "")
    return turned.view(rows.shape)


def _peak(rows: Tensor) -> Tensor:
    return torch.maximum(rows.amax(1, True), rows.amin(1, True).neg_()).clamp_min_(1e-30)


def quantise(weight: Tensor) -> Panels:
    """Give a weight [out, in] as turned int8 codes, with a scale for each output."""
    panels = np.zeros(-(-len(weight) // PANEL), _panel_type(weight.shape[1]))
    for at in range(0, len(panels), 16):  # A piece at a time stays in the processor's cache.
        turned = _turn(weight[at * PANEL : (at + 16) * PANEL].float())
        scales = _peak(turned) / 127
        padding = (0, 0, 0, -len(turned) % PANEL)
        codes = functional.pad(turned.div_(scales).round_(), padding)
        piece = panels[at : at + 16]
        piece["scales"] = functional.pad(scales, padding).view(-1, PANEL)
        piece["sums"] = codes.sum(1).view(-1, PANEL)
        piece["fours"] = codes.char().view(torch.int32).view(len(piece), PANEL, -1).mT
    return panels


def _outputs(panels: Panels) -> int:
    """Outputs that only pad the last panel have no scale."""
    return PANEL * len(panels) - int((panels[-1]["scales"] == 0).sum())


class NativeLinear:
    """Runs on rapback's own kernels, which read the panels where they lie, even in a file."""

    def __init__(self, panels: Panels) -> None:
        self.panels = _aligned(panels)
        self.inputs, self.outputs = 4 * panels["fours"].shape[1], _outputs(panels)
        self.padded = PANEL * len(panels)

    def described(self, bias: Tensor | None = None) -> native.Linear:
        return native.Linear(self.panels.ctypes.data, native.at(bias), self.inputs, self.padded)

    def __call__(self, rows: Tensor) -> Tensor:
        if rows.shape[1:] != (self.inputs,):
            raise ValueError(f"Rows of {self.inputs} were expected, not {tuple(rows.shape)}.")
        rows, out = rows.float().contiguous(), torch.empty(len(rows), self.padded)
        coded = native.room_for_codes(len(rows), self.inputs)
        step = native.Step(torch.get_num_threads(), len(rows), coded=native.at(coded))
        native.call("run_linear", step, self.described(), rows, out)
        return out if self.padded == self.outputs else out[:, : self.outputs].contiguous()


def _aligned(panels: Panels) -> Panels:
    """A vector that straddles two lines of the processor's cache takes two loads."""
    if panels.ctypes.data % 64 == 0:
        return panels
    copy = torch.from_numpy(panels.view(np.uint8)).clone()
    return copy.numpy().view(panels.dtype)


class OneDnnLinear:
    """The same product, more slowly, where there is no C compiler."""

    def __init__(self, panels: Panels) -> None:
        count = _outputs(panels)
        fours = np.ascontiguousarray(panels["fours"].transpose(0, 2, 1))
        codes = torch.from_numpy(fours).view(torch.int8).flatten(0, 1)[:count]
        self._packed = torch.ops.onednn.qlinear_prepack(codes, [32, codes.shape[1]])
        self._scales = torch.from_numpy(panels["scales"].flatten()[:count])
        self._zeros = torch.zeros(count, dtype=torch.long)
        # Without VNNI, sums of two products saturate at 16 bits, so inputs give up a bit.
        self._zero = 128 if has_vnni() else 64

    def __call__(self, rows: Tensor) -> Tensor:
        turned = _turn(rows)
        scale = _peak(turned).div_(self._zero - 1)
        codes = turned.div_(scale).add_(self._zero + 0.5).to(torch.uint8)
        return torch.ops.onednn.qlinear_pointwise(
            *(codes, 1.0, self._zero),
            *(self._packed, self._scales, self._zeros),
            *(None, 1.0, 0, torch.float32, "none", [], ""),
        ).mul_(scale)


class FloatLinear:
    def __init__(self, weight: Tensor) -> None:
        self.weight = weight

    def __call__(self, rows: Tensor) -> Tensor:
        return functional.linear(rows, self.weight)


def int8_linear(panels: Panels) -> NativeLinear | OneDnnLinear:
    return NativeLinear(panels) if native.kernels() else OneDnnLinear(panels)


def frozen_linear(weight: Tensor, device: torch.device) -> Callable[[Tensor], Tensor]:
    """Give the fastest layer that this device has for a weight [out, in]."""
    if has_int8(device) and weight.shape[1] % TURN == 0:
        return int8_linear(quantise(weight))
    return FloatLinear(weight.to(device, float_type(device)))


def float_type(device: torch.device) -> torch.dtype:
    return torch.bfloat16 if device.type == "cuda" else torch.float32
