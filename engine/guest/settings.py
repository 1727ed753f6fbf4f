"""The guest's settings, from `RAPBACK_GUEST_*` variables."""

import re
from typing import Self

from pydantic import Field, HttpUrl, SecretStr, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict


class GuestSettings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="RAPBACK_GUEST_", env_ignore_empty=True, hide_input_in_errors=True
    )

    url: HttpUrl | None = Field(default=None, repr=False)
    """Such as `http://localhost:11434/v1`. The guest is off without it."""
    model: str | None = None
    key: SecretStr | None = None
    default: bool = False
    """Whether the guest writes when a request names no voice."""
    drafts: int = Field(default=3, ge=1, le=16)
    """First drafts of a verse, asked for at once."""
    rounds: int = Field(default=2, ge=0, le=16)
    """How often the best draft is sent back with its faults."""
    calls_per_verse: int = Field(default=10, ge=1)
    calls_per_day: int = Field(default=1000, ge=0)
    timeout: float = Field(default=60, gt=0)
    """Seconds that one verse may wait for the guest, over all its calls."""
    spare_tokens: int = Field(default=2000, ge=0)
    """Room in an answer beyond its lines, for reasoning."""

    @field_validator("url", mode="before")
    @classmethod
    def _is_web(cls, typed: object) -> object:
        if isinstance(typed, str) and not re.match(r"\s*https?://", typed, re.IGNORECASE):
            raise ValueError("RAPBACK_GUEST_URL must start with http:// or https://.")
        return typed

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if bool(self.url) != bool(self.model) or (self.default and not self.url):
            raise ValueError("A guest needs both RAPBACK_GUEST_URL and RAPBACK_GUEST_MODEL.")
        if self.url and (self.url.username or self.url.password):
            raise ValueError("Take the login out of RAPBACK_GUEST_URL, and set RAPBACK_GUEST_KEY.")
        if self.key and not re.fullmatch(r"\s*[!-~]+\s*", self.key.get_secret_value()):
            raise ValueError("RAPBACK_GUEST_KEY has a space or an odd character: paste it again.")
        return self
