"""Hearing through the real server."""

import pytest

from rapback.engine.client import EngineClient
from rapback.engine.schemas.analyses import ANALYSES, AnalysisRequest
from rapback.engine.schemas.errors import BadRequestError
from rapback.engine.schemas.rhymes import RHYMES, RhymesRequest


async def test_analyses_and_rhymes_cross_the_wire(engine_url):
    async with EngineClient(engine_url) as client:
        heard = await client.ask(ANALYSES, AnalysisRequest(text="my cat\nyour hat", picture=True))
        found = await client.ask(RHYMES, RhymesRequest(word="cat"))
        with pytest.raises(BadRequestError, match="no words"):
            await client.ask(ANALYSES, AnalysisRequest(text="🔥"))
    assert (heard.scheme, heard.lines[1].rhyme_span) == ("AA", (5, 8))
    assert heard.picture.startswith("iVBOR")
    assert "hat" in found.perfect
