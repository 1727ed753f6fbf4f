"""The guest as a voice, with a local one behind it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from rapback.engine.guest.chat import Chat
from rapback.engine.guest.drafting import Drafting
from rapback.engine.schemas.base import LanguageCode
from rapback.engine.schemas.verses import VoiceInfo
from rapback.engine.server.aside import stepping_aside
from rapback.engine.settings import EngineSettings
from rapback.engine.writing.brief import Brief
from rapback.engine.writing.form import Form
from rapback.engine.writing.gaps import name_lines
from rapback.engine.writing.surprise import surprises
from rapback.engine.writing.voice import Voice, Written

GUEST = "guest"


class GuestVoice(Voice):
    def __init__(
        self, chat: Chat, hosts: Mapping[LanguageCode, Voice], language: LanguageCode = "en"
    ) -> None:
        """`hosts` are the local voices that mend its lines and stand in for it."""
        self._chat, self._hosts, self._host = chat, hosts, hosts[language]
        self.info = VoiceInfo(
            name=GUEST,
            language=language,
            model=str(chat.settings.model),
            description="An outside model, which is sent your prompt. English or Hindi",
            **self._host.info.model_dump(include={"moods", "styles", "eras"}),
        )

    def speaking(self, language: LanguageCode) -> "GuestVoice":
        return GuestVoice(self._chat, self._hosts, language)

    def write(self, form: Form, brief: Brief) -> Written:
        return self.fill(form, brief, {})

    def fill(self, form: Form, brief: Brief, kept: Mapping[int, str]) -> Written:
        held = {**kept, **form.given}
        if len(held) == form.size:
            return Written([held[at] for at in range(form.size)], GUEST, self.info.model)
        drafting = Drafting(self._chat, form, brief, held)
        # Once for all rounds, or the guest's time would run out in the queue between them.
        with stepping_aside():
            drafting.run()
        return self._finish(form, brief, kept, drafting)

    def _finish(
        self, form: Form, brief: Brief, kept: Mapping[int, str], drafting: Drafting
    ) -> Written:
        held, host = {**kept, **form.given}, self._host.info.name
        drafted = drafting.settle(partial(surprises, self._host, brief))
        written = self._complete(form, brief, kept, drafted)
        local = [
            at
            for at, line in enumerate(written.lines)
            if line not in (held.get(at), drafted.get(at))
        ]
        if not any(written.lines[at] == line for at, line in drafted.items()):
            note = f"The guest {drafting.excuse}, so the voice {host} wrote this."
            return replace(written, notes=(note, *written.notes))
        notes = [f"The voice {host} wrote {name_lines(local)}."] if local else []
        return Written(written.lines, GUEST, self.info.model, written.near, tuple(notes))

    def _complete(
        self, form: Form, brief: Brief, kept: Mapping[int, str], drafted: Mapping[int, str]
    ) -> Written:
        written = self._host.fill(form, brief, {**kept, **drafted})
        # A user's word may force a near rhyme, but a guest's word is not worth one.
        forced = {form.rhyme(at) for at in [*kept, *form.given, *([0] if form.challenge else [])]}
        if not {form.rhyme(at) for at in drafted} & (written.near - forced):
            return written
        sound = {
            at: line
            for at, line in enumerate(written.lines)
            if form.rhyme(at) not in written.near and at not in form.given
        }
        return self._host.fill(form, brief, {**kept, **sound})


def guest_voices(settings: EngineSettings, hosts: list[Voice]) -> list[Voice]:
    """Give the guest, if the host has set one."""
    if not settings.guest.url:
        return []
    # The local voice needs time to answer after the guest has failed to.
    timeout = min(settings.guest.timeout, settings.deadline / 2)
    chat = Chat(settings.guest.model_copy(update={"timeout": timeout}), settings.cache_dir / GUEST)
    return [GuestVoice(chat, {voice.info.language: voice for voice in reversed(hosts)})]
