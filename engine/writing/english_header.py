"""The header of an English sheet, the same in training and in writing."""

from anyascii import anyascii

from rapback.engine.schemas.forms import FEET
from rapback.engine.schemas.verses import MAX_TOPIC
from rapback.engine.writing.brief import Brief

MOODS = ("funny", "hype", "roast", "sad", "chill")
STYLES = {"plain": "plain", "story": "rap", "dense": "plain"}
"""Each style, the default first, with the adapters' word for it. The search makes `dense` dense."""
# As words, each is one token.
_COUNTS = ("six", "seven", "eight", "nine", "ten", "eleven", "twelve", "thirteen")


def english_header(brief: Brief, scheme: str, length: int, pattern: str) -> str:
    # In ASCII no character is more than a token, which bounds the cost of a prompt.
    texts = {"Topic": brief.topic, "Answer": brief.challenge}
    asked = [f"{name}: {anyascii(text)[:MAX_TOPIC]}" for name, text in texts.items() if text]
    # A reply's mood is left to the model, which reads it from the message.
    mood = brief.mood or ("" if brief.challenge else MOODS[0])
    count = _COUNTS[min(max(length - 6, 0), len(_COUNTS) - 1)]
    feet = [name for name, foot in FEET.items() if pattern.startswith(foot * 2)]
    form = " ".join([mood, STYLES[brief.style or "plain"], scheme, count, *feet])
    return "\n".join([*(asked or ["Freestyle"]), form.strip()])
