"""The voices, and the one door through which a verse leaves."""

from functools import cached_property
from typing import TYPE_CHECKING, get_args

from rapback.engine import audio
from rapback.engine.model.memory import bound_kernel_caches, collect_garbage_seldom
from rapback.engine.schemas.base import LanguageCode
from rapback.engine.schemas.errors import BadRequestError
from rapback.engine.schemas.verses import Verse, VoiceInfo
from rapback.engine.settings import EngineSettings

if TYPE_CHECKING:
    from rapback.engine.voices.shelf import Shelf
    from rapback.engine.writing.commission import Commission
    from rapback.engine.writing.voice import Voice

_NAMED_VOICES = 25


class Studio:
    """Imports torch only when a voice is wanted, so that analysis starts at once."""

    def __init__(self, settings: EngineSettings) -> None:
        self.settings = settings
        bound_kernel_caches()
        collect_garbage_seldom()

    @cached_property
    def voices(self) -> dict[str, "Voice"]:
        """The built-in ones, by name. Each language's first voice is its default."""
        from rapback.engine.guest.voice import guest_voices
        from rapback.engine.writing.english import english_voice
        from rapback.engine.writing.hindi import hindi_voice

        voices: list[Voice] = [english_voice(self.settings), hindi_voice(self.settings)]
        voices += guest_voices(self.settings, voices)
        return {voice.info.name: voice for voice in voices}

    @cached_property
    def _shelf(self) -> "Shelf":
        from rapback.engine.voices.shelf import Shelf

        return Shelf(self.settings)

    def offered(self) -> list["Voice"]:
        """The built-in voices, and the trained ones as their folder stands now."""
        trained = (voice for voice in self._shelf.voices() if voice.info.name not in self.voices)
        return [*self.voices.values(), *trained]

    def listing(self) -> list[VoiceInfo]:
        """A voice is listed once for each of its languages, since its moods differ by language."""
        infos = (
            voice.speaking(language).info
            for voice in self.offered()
            for language in get_args(LanguageCode)
        )
        return list({(info.name, info.language): info for info in infos}.values())

    def warm(self) -> None:
        from rapback.engine.judging import manners

        manners.warm()
        for voice in self.voices.values():
            voice.warm()
        if audio.is_installed():
            from rapback.engine.audio.performance import warm

            warm(self.settings)

    def voice_for(
        self, name: str | None, language: LanguageCode | None, fallback: LanguageCode = "en"
    ) -> "Voice":
        if name is None and self.settings.guest.default:
            name = "guest"
        if name is None:
            wanted = language or fallback
            return {v.info.language: v for v in reversed(self.voices.values())}[wanted]
        if not (voice := self.voices.get(name) or self._shelf.find(name)):
            names = ", ".join(voice.info.name for voice in self.offered()[:_NAMED_VOICES])
            raise BadRequestError(f"There is no such voice: choose from {names}.")
        voice = voice.speaking(language or fallback)
        if language not in (None, voice.info.language):
            raise BadRequestError(
                f"The voice {voice.info.name} writes only in {voice.info.language}: "
                "leave out the voice or the language."
            )
        return voice

    def write(self, commission: "Commission") -> Verse:
        from rapback.engine.writing.delivery import deliver

        return deliver(commission, commission.voice.write(commission.form, commission.brief))
