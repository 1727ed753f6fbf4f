import os

import pytest
from tiny import make_tiny_model, running_engine

from rapback.engine.settings import EngineSettings
from rapback.engine.studio import Studio


@pytest.fixture(scope="session", autouse=True)
def _own_settings(tmp_path_factory):
    """Keep the developer's own engine, database, voices and token out of the tests."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("RAPBACK_") or name == "DISCORD_TOKEN":
                patch.delenv(name)
        patch.setenv("RAPBACK_VOICES_DIR", str(tmp_path_factory.mktemp("voices")))
        yield


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    make_tiny_model(folder := tmp_path_factory.mktemp("tiny"))
    return str(folder)


@pytest.fixture(scope="session")
def tiny_settings(tiny_model, tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")
    return EngineSettings(model=tiny_model, device="cpu", cache_dir=cache)


@pytest.fixture(scope="session")
def studio(tiny_settings):
    return Studio(tiny_settings)


@pytest.fixture(scope="session")
def engine_url(tiny_settings):
    with running_engine(tiny_settings) as url:
        yield url
