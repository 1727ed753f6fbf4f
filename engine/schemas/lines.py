"""A line as it is heard, in a verse or an analysis."""

from pydantic import BaseModel


class Line(BaseModel):
    text: str
    syllables: int
    stress: str
    """A digit a syllable, `1` on a beat, as the line is best read aloud."""
    letter: str
    """The line's letter in the scheme."""
    rhyme_span: tuple[int, int]
    """Where in `text` the end rhyme starts and stops, in characters."""
    bucket: str | None = None
    """The rhyme bucket, in Hindi."""
