"""Telling which of two lines that fail to rhyme has the odd ending."""

from collections.abc import Mapping

from rapback.engine.model.decoder import Decoder
from rapback.engine.writing.brief import Brief
from rapback.engine.writing.search_voice import SearchVoice
from rapback.engine.writing.sheet import BLOCK, LINE_TOKENS, continuing
from rapback.engine.writing.voice import Voice


def surprises(voice: Voice, brief: Brief, lines: Mapping[int, str]) -> dict[int, float]:
    """Give, in nats, how little an English voice's own model expects each line's last word."""
    if not isinstance(voice, SearchVoice) or voice.info.language != "en":
        return {}
    kit, order = voice.kit(brief.effort), sorted(lines)
    lexicon, found = kit.lexicon, dict[int, float]()
    for first in range(0, len(order), BLOCK):
        tokens, ends = [lexicon.newline], {}
        for at in order[first : first + BLOCK]:
            line = continuing(lines[at])
            last = lexicon.language.words(line)[-1]
            tokens += lexicon.encode(f" {line[: last.start]}".rstrip())[-LINE_TOKENS:]
            end = [*lexicon.encode(f" {line[last.start : last.end]}"), lexicon.newline]
            ends[at] = slice(len(tokens), len(tokens) + len(end))
            tokens += end
        (nodes,) = Decoder(kit.model).feed([(None, tokens)])
        found |= {at: -sum(node.logprob for node in nodes[end]) for at, end in ends.items()}
    return found
