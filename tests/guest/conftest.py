import pytest
from kit.chat import ScriptedChat
from kit.fixtures import *  # noqa: F403

from rapback.engine.endpoints import routes
from rapback.engine.guest.settings import GuestSettings
from rapback.engine.guest.voice import guest_voices
from rapback.engine.schemas.verses import VERSES
from rapback.engine.studio import Studio


class Booth(Studio):
    """A studio with a guest, which borrows local voices that are loaded already."""

    def __init__(self, local, cache_dir, **guest):
        update = {"guest": GuestSettings(**guest), "cache_dir": cache_dir}
        super().__init__(local.settings.model_copy(update=update))
        hosts = [local.voices["rapback"], local.voices["hindi"]]
        self.voices = {v.info.name: v for v in hosts + guest_voices(self.settings, hosts)}

    def ask(self, endpoint=VERSES, report=lambda done, total: None, **fields):
        usual = {"seed": 0, "effort": "fast", "voice": "guest"}
        return routes()[endpoint.path].handle(self, endpoint.request(**usual | fields), report)


@pytest.fixture
def chat():
    with ScriptedChat() as server:
        yield server


@pytest.fixture
def booth(studio, chat, tmp_path):
    def open_booth(**guest):
        usual = {"url": chat.url, "model": "big", "drafts": 1, "rounds": 0}
        return Booth(studio, tmp_path, **usual | guest)

    return open_booth
