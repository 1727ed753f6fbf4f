"""What the rows of speed.py share: the requests, and the clocks."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self, TypeVar
from unittest.mock import patch

from rapback.engine.endpoints.verses import ROUTES
from rapback.engine.model.gpu_stepper import GpuStepper
from rapback.engine.model.stepper import PlainStepper, Result, SparseStepper, Step
from rapback.engine.schemas.verses import Verse, VerseRequest
from rapback.engine.studio import Studio

T = TypeVar("T")
TOPICS = (Path(__file__).parent / "prompts/topics.txt").read_text("utf-8").splitlines()


def timed(work: Callable[..., T], *arguments: Any, **options: Any) -> tuple[float, T]:
    began = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - began, result


def written(at: int) -> tuple[str, str]:
    """The topic and scheme of a numbered request."""
    return TOPICS[at % len(TOPICS)], ("ABAB", "AABB")[at % 2]


def rap(studio: Studio, at: int, effort: str = "normal") -> Verse:
    """Answer as the server does: screening, search, verifier and all."""
    topic, scheme = written(at)
    request = VerseRequest(topic=topic, scheme=scheme, effort=effort, seed=at)
    return ROUTES[0].handle(studio, request, lambda done, total: None)


class ModelClock(ExitStack):
    """Counts the writer's forward passes. All else is outside the model, even the manners model."""

    seconds = steps = tokens = 0.0

    def __enter__(self) -> Self:
        for kind in (SparseStepper, PlainStepper, GpuStepper):
            self.enter_context(patch.object(kind, "run", self._counted(kind.run)))
        return self

    def per(self, verses: int) -> str:
        return f"{self.steps / verses:.0f} steps, {self.tokens / verses:.0f} tokens"

    def _counted(self, run: Callable[..., Result]) -> Callable[..., Result]:
        def counted(stepper: object, step: Step) -> Result:
            took, result = timed(run, stepper, step)
            self.seconds += took
            self.steps += 1
            self.tokens += len(step.tokens)
            return result

        return counted
