"""What a chat endpoint's response means: text, or the reason why there is none."""

import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from pydantic import BaseModel, ValidationError

_OPENS = r"<(?:think|thinking|thought|reasoning)>|\[THINK\]|<\|channel\|>analysis"
_CLOSES = r"</(?:think|thinking|thought|reasoning)>|\[/THINK\]|<\|channel\|>final<\|message\|>"
_ADVICE = {
    401: "check RAPBACK_GUEST_KEY",
    402: "the account is out of credit",
    403: "check RAPBACK_GUEST_KEY, or else its moderation refused",
    404: "check RAPBACK_GUEST_URL and RAPBACK_GUEST_MODEL",
}
BUSY, DECLINED, DOWN, SILENT = "was busy", "declined", "couldn't be reached", "sent no verse"


class GuestError(Exception):
    """Both texts are rapback's own, since an endpoint's may quote the key or the user."""

    def __init__(self, excuse: str, cause: str, *, passing: bool = False) -> None:
        super().__init__(cause)
        self.excuse = excuse
        """For users. It follows "The guest"."""
        self.passing = passing
        """Whether the same call may work after a pause."""


class _Part(BaseModel):
    type: str = ""
    text: str = ""


class _Message(BaseModel):
    """Reasoning that comes in a field of its own is left unread."""

    content: str | list[_Part] | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: list[_Choice] | None = None
    error: dict[str, Any] | str | None = None


def read_completion(status: int, body: bytes) -> str:
    if status != 200:
        raise _failure(status, body)
    try:
        completion = _Completion.model_validate_json(body)
    except ValidationError:
        raise GuestError(DOWN, "the answer is no chat completion: check the URL") from None
    if completion.error:
        # A router sends 200 first, and so reports its provider's failure in the body.
        code = completion.error.get("code") if isinstance(completion.error, dict) else None
        raise _failure(code if isinstance(code, int) else 500, body)
    choice = (completion.choices or [_Choice()])[0]
    if choice.message.refusal or choice.finish_reason == "content_filter":
        raise GuestError(DECLINED, "it refused")
    if choice.finish_reason == "error":
        raise _failure(500, body)
    content = choice.message.content or ""
    if not isinstance(content, str):
        content = "".join(part.text for part in content if part.type == "text")
    # A chat template may open the reasoning itself, and the token limit may leave it unclosed.
    text = re.split(_OPENS, re.split(_CLOSES, content)[-1])[0]
    if choice.finish_reason == "length" and not (text := text.rpartition("\n")[0]).strip():
        raise GuestError(SILENT, "it ran out of tokens: raise RAPBACK_GUEST_SPARE_TOKENS")
    if not text.strip():
        raise GuestError(SILENT, "the answer is empty")
    return text


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Give the seconds that the endpoint asks to be left alone."""
    for name, unit in (("Retry-After-Ms", 0.001), ("Retry-After", 1)):
        with suppress(ValueError):
            if math.isfinite(seconds := float(headers.get(name, "")) * unit):
                return max(seconds, 0)
    with suppress(ValueError):
        date = parsedate_to_datetime(headers.get("Retry-After", ""))
        return max(date.timestamp() - time.time(), 0)
    return None


def _failure(status: int, body: bytes) -> GuestError:
    if b"insufficient_quota" in body:
        status = 402
    if status == 400 and re.search(rb"content_filter|content_policy|invalid_prompt", body):
        return GuestError(DECLINED, "its filter refused")
    cause = f"HTTP {status}" + (f": {_ADVICE[status]}" if status in _ADVICE else "")
    passing = status in (408, 409, 429) or status >= 500
    excuse = BUSY if status == 429 else DOWN if passing else "turned the call away"
    return GuestError(excuse, cause, passing=passing)
