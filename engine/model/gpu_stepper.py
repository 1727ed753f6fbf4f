"""Steps on CUDA: replayed from graphs, and shared by the searches that are waiting for one."""

import logging
import threading
from collections import deque
from concurrent.futures import Future
from functools import partial
from typing import cast
from weakref import WeakKeyDictionary, proxy

import numpy as np
import torch
from torch import Tensor

from rapback.engine.model.stepper import Result, Step
from rapback.engine.model.transformer import Transformer

log = logging.getLogger(__name__)

BLOCK = 128
"""Slots that are allocated together, as [layers, kv_heads, BLOCK, key and value]."""
_BUCKETS = (16, 32, 64, 96, 128, 192, 256, 320, 384, 448, 512, 640, 768, 896, 1024)
"""A graph is recorded for so many tokens. A step is padded to the next, or else runs without."""
_ROOM = 256 * _BUCKETS[-1]
"""For a graph's inputs. Paths take most of it."""

_opening = threading.Lock()
_lanes: "WeakKeyDictionary[Transformer, Lane | None]" = WeakKeyDictionary()


def lane_for(model: Transformer) -> "Lane | None":
    """Give a model's one lane, if it can have one. The first call takes a few seconds."""
    size = model.shape.head_size
    if model.device.type != "cuda" or size & (size - 1):
        return None
    with _opening:
        if model not in _lanes:
            try:
                _lanes[model] = Lane(cast(Transformer, proxy(model)))
            except Exception as error:  # Triton passes on the errors of whatever tool it lacks.
                log.warning("The GPU will be slow, for want of Triton, gcc or memory: %s", error)
                _lanes[model] = None
        return _lanes[model]


class Lane:
    """Whichever thread finds the GPU free runs all the steps that are waiting, as one."""

    @torch.inference_mode()
    def __init__(self, model: Transformer) -> None:
        self._model, most = model, _BUCKETS[-1]
        self._waiting: deque[tuple[Step, Future[Result]]] = deque()
        self._turn, self._busy = threading.Condition(), False
        self._spare = self.block()
        """Slots are counted from here, and the tokens that pad a step write here."""
        self._inputs = torch.zeros(_ROOM, dtype=torch.long, device=model.device)
        with torch.cuda.device(model.device):
            self._outputs = [
                torch.empty_like(out) for out in self._forward(self._inputs, most, (None, None))
            ]
            self._graphs: dict[int, torch.cuda.CUDAGraph] = {}
            self._record()

    def block(self) -> Tensor:
        shape = self._model.shape
        return self._model.norm.new_empty(shape.layers, shape.kv_heads, BLOCK, 2 * shape.head_size)

    def run(self, step: Step) -> Result:
        """Its paths hold addresses."""
        done: Future[Result] = Future()
        self._waiting.append((step, done))
        while True:
            with self._turn:
                self._turn.wait_for(lambda: done.done() or not self._busy)
                if done.done():
                    return done.result()
                self._busy = True
            try:
                self._run_waiting()
            finally:
                with self._turn:
                    self._busy = False
                    self._turn.notify_all()

    def _record(self) -> None:
        pool, stream = torch.cuda.graph_pool_handle(), torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            for count in reversed(_BUCKETS):
                odds, states = self._outputs
                forward = partial(self._forward, self._inputs, count, (odds, states))
                forward()  # Libraries choose their kernels on first use, which can't be recorded.
                graph = self._graphs[count] = torch.cuda.CUDAGraph()
                graph.capture_begin(pool, capture_error_mode="thread_local")
                try:
                    forward()
                finally:
                    graph.capture_end()
        stream.synchronize()

    def _forward(
        self, inputs: Tensor, count: int, outputs: tuple[Tensor | None, Tensor | None]
    ) -> tuple[Tensor, Tensor]:
        """Give log-probabilities [count, vocabulary] and states [count, layers, hidden]."""
        from rapback.engine.model.gpu_attention import attend

        tokens, positions, starts = inputs[: 3 * count].view(3, count)
        tree = self._spare, inputs, starts, positions
        states = self._model(tokens, positions, partial(attend, tree, BLOCK))
        logprobs = self._model.logits(states[-1]).log_softmax(-1)
        odds, stacked = outputs
        if odds is None or stacked is None:
            return logprobs.half(), torch.stack(states, 1)
        return odds[:count].copy_(logprobs), torch.stack(states, 1, out=stacked[:count])

    def _run_waiting(self) -> None:
        taken: list[tuple[Step, Future[Result]]] = []
        count = 0
        while self._waiting:
            count += len(self._waiting[0][0].tokens)
            if taken and count > _BUCKETS[-1]:
                break
            taken.append(self._waiting.popleft())
        try:
            with torch.cuda.device(self._model.device):
                results = self._run([step for step, _ in taken])
        except BaseException as error:
            for _, done in taken:
                done.set_exception(error)
        else:
            for (_, done), result in zip(taken, results, strict=True):
                done.set_result(result)

    def _run(self, steps: list[Step]) -> list[Result]:
        count = sum(len(step.tokens) for step in steps)
        padded = next((bucket for bucket in _BUCKETS if bucket >= count), -(-count // 16) * 16)
        inputs = torch.from_numpy(self._laid_out(steps, padded))
        if padded in self._graphs and len(inputs) <= _ROOM:
            self._inputs[: len(inputs)].copy_(inputs, non_blocking=True)
            self._graphs[padded].replay()
            odds, states = self._outputs
        else:
            odds, states = self._forward(inputs.to(self._model.device), padded, (None, None))
        results, first = [], 0
        for step in steps:
            rows, tapped = slice(first, first := first + len(step.tokens)), None
            if step.taps:
                tapped = torch.stack([states[rows, tap] for tap in step.taps], 1).float()
                tapped = tapped.to("cpu", non_blocking=True)
            results.append((odds[rows].clone(), tapped))
        # While this waits, other searches reach their next steps, and then share one.
        torch.cuda.current_stream().synchronize()
        return results

    def _laid_out(self, steps: list[Step], count: int) -> np.ndarray:
        """Tokens, positions and where each path starts; the padding's path; the real paths."""
        from rapback.engine.model.gpu_attention import UNIT

        columns = np.zeros((3, count), np.int64)
        columns[2] = columns.size
        first, start = 0, columns.size + 1
        for tokens, positions, paths, _ in steps:
            starts = start + paths.shape[1] * np.arange(len(tokens))
            columns[:, first : first + len(tokens)] = tokens, positions, starts
            first, start = first + len(tokens), start + paths.size
        addresses = np.concatenate([step.paths.ravel() for step in steps])
        slots = (addresses - self._spare.data_ptr()) // (UNIT * self._spare.itemsize)
        return np.concatenate([columns.ravel(), [0], slots])


class GpuStepper:
    """Its cache grows by blocks and is named by address, so no graph depends on where it lies."""

    def __init__(self, model: Transformer, lane: Lane) -> None:
        self._model, self._lane = model, lane  # The lane holds the model only weakly.
        self._blocks: list[Tensor] = []
        self._addresses = np.zeros(0, np.int64)  # Of each slot's first key.

    def grow(self, slots: int) -> None:
        while len(self._addresses) < slots:
            self._blocks.append(block := self._lane.block())
            more = block.data_ptr() + np.arange(BLOCK) * block.stride(2) * block.itemsize
            self._addresses = np.concatenate([self._addresses, more])

    def run(self, step: Step) -> Result:
        return self._lane.run(step._replace(paths=self._addresses[step.paths]))
