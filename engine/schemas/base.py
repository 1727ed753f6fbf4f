"""The parts that every request and answer share."""

from dataclasses import dataclass
from typing import Annotated, Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

LanguageCode = Literal["en", "hi"]
ShortText = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=64)]
# The largest whole number that every JSON reader and a BIGINT column keep exactly.
Seed = Annotated[int, Field(ge=0, lt=2**53)]
HEARTBEAT = 10
"""The most seconds that a stream stays silent, so that a client can tell waiting from dead."""


class Request(BaseModel):
    """What a server sends every time, since the engine keeps no state."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    pronunciations: dict[ShortText, ShortText] = Field(default={}, max_length=200)
    """Taught words, each with the words that it sounds like."""
    blocked_words: list[ShortText] = Field(default=[], max_length=500)
    tenant: str = Field(default="", max_length=128)
    """An opaque key: the queue takes turns between tenants."""
    priority: bool = False
    """Go ahead of ordinary requests, as tournament matches do."""


class Progress(BaseModel):
    """News of a request that is not yet answered."""

    position: int = 0
    """Place in the queue, from 1; 0 once the work has begun."""
    done: int = 0
    total: int = 0


Asked = TypeVar("Asked", bound=Request)
Answered = TypeVar("Answered", bound=BaseModel)


@dataclass(frozen=True)
class Endpoint(Generic[Asked, Answered]):
    """A POST path, with what it takes and gives."""

    path: str
    request: type[Asked]
    answer: type[Answered]
