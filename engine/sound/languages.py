"""The languages that rapback speaks, and which one a text is in."""

from rapback.engine.schemas.base import LanguageCode
from rapback.engine.sound.english.language import english
from rapback.engine.sound.hindi.detection import is_hindi
from rapback.engine.sound.hindi.language import hindi
from rapback.engine.sound.language import Language


def get_language(code: LanguageCode) -> Language:
    return hindi() if code == "hi" else english()


def detect_language(text: str) -> LanguageCode:
    """Weigh all the words; a text that could be either is English.

    >>> detect_language("main to tera hoon"), detect_language("the main thing to do")
    ('hi', 'en')
    """
    return "hi" if is_hindi(text) else "en"
