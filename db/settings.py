"""Where the data lives, from `RAPBACK_*` variables."""

from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from rapback.engine.schemas.errors import SetupError

_DRIVERS = {
    "sqlite": "sqlite+aiosqlite",
    "postgres": "postgresql+asyncpg",
    "postgresql": "postgresql+asyncpg",
}


def sqlite_url(path: Path) -> URL:
    return URL.create(_DRIVERS["sqlite"], database=str(path))


class DatabaseSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="RAPBACK_", env_ignore_empty=True)

    database_url: SecretStr | None = None
    data_dir: Path = Field(default_factory=lambda: user_data_path("rapback"))
    """Holds the journal, and the SQLite database if no other is named."""

    def url(self) -> URL:
        """Give the database's address with its async driver, however it was spelled."""
        if self.database_url is None:
            return sqlite_url(self.data_dir / "rapback.sqlite3")
        try:
            url = make_url(self.database_url.get_secret_value().strip())
            url = url.set(drivername=_DRIVERS[url.get_backend_name()])
        except (ArgumentError, KeyError, ValueError):
            raise SetupError(
                "RAPBACK_DATABASE_URL must look like postgresql://user:password@host/name "
                "or sqlite:///path/to/file."
            ) from None
        if url.get_backend_name() == "sqlite" and url.database in (None, "", ":memory:"):
            raise SetupError("RAPBACK_DATABASE_URL must name a file: sqlite:///path/to/file.")
        # Hosting services hand out libpq's spelling, which asyncpg knows as `ssl`.
        if mode := url.query.get("sslmode"):
            url = url.difference_update_query(["sslmode"]).update_query_dict({"ssl": str(mode)})
        return url
