"""The bot's settings, from `RAPBACK_*` variables and `DISCORD_TOKEN`."""

from typing import Annotated

from pydantic import Field, SecretStr, field_validator
from pydantic_settings import NoDecode

from rapback.db.settings import DatabaseSettings


class BotSettings(DatabaseSettings):
    token: SecretStr | None = Field(default=None, validation_alias="DISCORD_TOKEN")
    engine_url: str | None = None
    """Without one, the bot runs its own engine."""
    engine_token: SecretStr | None = None
    cooldown_verses: int = Field(default=6, ge=1)
    cooldown_seconds: float = Field(default=60, ge=0)
    reread_seconds: float = Field(default=20, gt=0)
    """How long a verse's reactions stay quiet before they are checked against Discord."""
    reconcile_days: float = Field(default=3, ge=0)
    retention_days: float = Field(default=30, ge=0)
    """How long a server's data outlives the bot's place in it."""
    shard_count: int | None = Field(default=None, ge=1)
    shard_ids: Annotated[list[int] | None, NoDecode] = None

    @field_validator("engine_url")
    @classmethod
    def _web_address(cls, typed: str | None) -> str | None:
        if typed and not typed.lower().startswith(("http://", "https://")):
            raise ValueError("RAPBACK_ENGINE_URL must start with http:// or https://.")
        return typed

    @field_validator("shard_ids", mode="before")
    @classmethod
    def _listed(cls, typed: object) -> object:
        return typed.strip("[]").replace(",", " ").split() if isinstance(typed, str) else typed
