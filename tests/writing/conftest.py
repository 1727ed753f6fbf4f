import pytest

from rapback.engine.endpoints import routes
from rapback.engine.schemas.verses import REPLIES, VERSES


def _asker(studio, endpoint):
    def ask(**fields):
        request = endpoint.request(**{"seed": 0, "effort": "fast", **fields})
        return routes()[endpoint.path].handle(studio, request, lambda done, total: None)

    return ask


@pytest.fixture(scope="session")
def rap(studio):
    return _asker(studio, VERSES)


@pytest.fixture(scope="session")
def reply(studio):
    return _asker(studio, REPLIES)
