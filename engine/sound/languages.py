"""The languages that rapback speaks, and which one a text is in."""

from rapback.engine.schemas.base import LanguageCode
from rapback.engine.sound.english.language import english
from rapback.engine.sound.language import Language


def get_language(code: LanguageCode) -> Language:
    return english()


def detect_language(text: str) -> LanguageCode:
    return "en"
