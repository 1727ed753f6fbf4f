"""The engine's settings, from `RAPBACK_*` variables."""

from pathlib import Path

from platformdirs import user_cache_path, user_data_path
from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from rapback.engine.guest.settings import GuestSettings

SMALL_MODEL = "HuggingFaceTB/SmolLM2-360M"
LARGE_MODEL = "HuggingFaceTB/SmolLM2-1.7B"


class EngineSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="RAPBACK_", env_ignore_empty=True)

    model: str | None = None
    """A Hugging Face name or a folder. By default, the best that this machine runs quickly."""
    device: str | None = None
    """A torch device. By default CUDA where there is one, else the CPU."""
    speech_model: str = "rhasspy/piper-voices"
    """A Hugging Face name or a folder, with the Piper voices that perform."""
    engine_url: str | None = None
    """An engine for the command line to ask, instead of loading its own."""
    engine_token: SecretStr | None = None
    queue_size: int = Field(default=32, ge=1)
    seats: int | None = Field(default=None, ge=1)
    """Verses that may be half written at once. By default 3, or on a GPU up to 16."""
    deadline: float = Field(default=300, gt=0)
    """Seconds from a request's arrival until it is given up."""
    cache_dir: Path = Field(default_factory=lambda: user_cache_path("rapback"))
    guest: GuestSettings = Field(default_factory=GuestSettings)
    voices_dir: Path = Field(default_factory=lambda: user_data_path("rapback") / "voices")
    """Trained voices, a folder each."""
    loaded_voices: int = Field(default=1, ge=1)
    """How many tuned English voices stay in memory. Each is as large as the default's model."""
