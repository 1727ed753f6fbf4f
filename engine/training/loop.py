"""The training loop that every model shares."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import TypeVar

import torch
from safetensors.torch import load_file, save_file

Batch = TypeVar("Batch")


@dataclass(frozen=True)
class Schedule:
    """The rate warms up, holds, and falls in a line to nothing over the last `decay` of steps."""

    rate: float
    warmup: int = 20
    decay: float = 0.6
    weight_decay: float = 0.0
    report_every: int = 50

    def rate_at(self, step: int, steps: int) -> float:
        falling = (steps - step) / max(1.0, self.decay * steps)
        return self.rate * min(1.0, (step + 1) / self.warmup, falling)


def mixed_precision(device: torch.device) -> torch.autocast:
    """Multiply in bfloat16, where the device does that quickly."""
    if device.type == "cuda":
        return torch.autocast("cuda", torch.bfloat16, torch.cuda.is_bf16_supported(False))
    return torch.autocast(
        "cpu", torch.bfloat16, torch.cpu.get_capabilities().get("avx512_bf16", False)
    )


def train(
    model: torch.nn.Module,
    batches: Sequence[Batch],
    loss_of: Callable[[Batch], torch.Tensor],
    schedule: Schedule,
    *,
    validation: Sequence[Batch] = (),
    checkpoint: Path | None = None,
    optimiser: torch.optim.Optimizer | None = None,
    report: Callable[[str], None] = print,
) -> float | None:
    """Take a step for each batch, in order, and give the final validation loss.

    A run resumes from `checkpoint` if that file exists; the caller removes it once the result is
    saved. The optimiser is AdamW unless one is given.
    """
    weights = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
    optimiser = optimiser or torch.optim.AdamW(
        weights.values(), betas=(0.9, 0.98), weight_decay=schedule.weight_decay, fused=True
    )
    first = _resume(checkpoint, weights, optimiser) if checkpoint and checkpoint.exists() else 0
    began, losses = time.monotonic(), []
    model.train()
    for step in range(first, len(batches)):
        for group in optimiser.param_groups:
            group["lr"] = schedule.rate_at(step, len(batches))
        loss = loss_of(batches[step])
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        done = step + 1
        if done % schedule.report_every == 0 or done == len(batches):
            left = (time.monotonic() - began) / (done - first) * (len(batches) - done)
            report(
                f"step {done}/{len(batches)}  loss {sum(losses) / len(losses):.3f}  "
                f"{timedelta(seconds=round(left))} left"
            )
            losses.clear()
            if checkpoint:
                _save(checkpoint, weights, optimiser, done)
    model.eval()
    if not validation:
        return None
    with torch.no_grad():
        validated = sum(loss_of(batch).item() for batch in validation) / len(validation)
    report(f"validation loss {validated:.3f}")
    return validated


def _save(
    path: Path, weights: dict[str, torch.nn.Parameter], optimiser: torch.optim.Optimizer, step: int
) -> None:
    tensors = {"step": torch.tensor(step)}
    for name, weight in weights.items():
        tensors[name] = weight.detach()
        tensors |= {f"{name}/{key}": state for key, state in optimiser.state[weight].items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    save_file(tensors, partial)
    partial.replace(path)


def _resume(
    path: Path, weights: dict[str, torch.nn.Parameter], optimiser: torch.optim.Optimizer
) -> int:
    for label, tensor in (tensors := load_file(path)).items():
        name, _, key = label.partition("/")
        if key:
            optimiser.state[weights[name]][key] = tensor.to(weights[name].device, copy=True)
        elif name in weights:
            weights[name].data.copy_(tensor)
    return int(tensors["step"])
