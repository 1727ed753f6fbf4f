"""The header of an English sheet, the same in training and in writing."""

from rapback.engine.schemas.forms import FEET
from rapback.engine.writing.brief import Brief

MOODS = ("funny", "hype", "roast", "sad", "chill")
STYLES = ("rap", "dense")
# As words, each is one token.
_COUNTS = ("six", "seven", "eight", "nine", "ten", "eleven", "twelve", "thirteen")


def english_header(brief: Brief, scheme: str, length: int, pattern: str) -> str:
    asked = [f"Topic: {brief.topic}"] if brief.topic else []
    if brief.challenge:
        asked.append(f"Answer: {brief.challenge}")
    # A reply's mood is left to the model, which reads it from the message.
    mood = brief.mood or ("" if brief.challenge else MOODS[0])
    count = _COUNTS[min(max(length - 6, 0), len(_COUNTS) - 1)]
    feet = [name for name, foot in FEET.items() if pattern.startswith(foot * 2)]
    form = " ".join([mood, brief.style or STYLES[0], scheme, count, *feet])
    return "\n".join([*(asked or ["Freestyle"]), form.strip()])
