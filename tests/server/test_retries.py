"""The client, when an engine dies with its request. benchmarks/load.py kills real ones."""

import asyncio
from contextlib import asynccontextmanager

import pytest
from kit.scripted import make_verse

from rapback.engine.client import EngineClient
from rapback.engine.schemas.errors import BusyError, UnavailableError
from rapback.engine.schemas.verses import VERSES, VerseRequest

VERSE = make_verse()
OPEN = b"HTTP/1.1 200 OK\r\n\r\n"
CHUNKED = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
NEWS = b'event: progress\ndata: {"done": 1, "total": 4}\n\n'
WHOLE = OPEN + b"event: result\ndata: %s\n\n" % VERSE.model_dump_json().encode()
LOADING = b'HTTP/1.1 503 Wait\r\n\r\n{"code": "unavailable", "error": "Loading."}'
DEATHS = {
    "before a word": b"",
    "mid-header": OPEN[:9],
    "mid-stream": CHUNKED + b"%x\r\n%s\r\n" % (len(NEWS), NEWS),
    "mid-stream, behind a proxy": OPEN + NEWS,
    "mid-answer": WHOLE[:-40],
    "as a proxy tells it": b"HTTP/1.1 502 Bad Gateway\r\n\r\n<html>",
}


@asynccontextmanager
async def engine(answers, health=(OPEN,), patience=60):
    """Give a client, and the bodies that it posts. Each list's last answer is repeated."""
    scripts, posted = {b"POST": list(answers), b"GET": list(health)}, []

    async def answer(reader, writer):
        method = (await reader.readuntil(b"\r\n\r\n")).split()[0]
        if method == b"POST":
            posted.append(await reader.readuntil(b"}"))
        script = scripts[method]
        writer.write(script.pop(0) if script[1:] else script[0])
        writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1", 0) as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        async with EngineClient(url, patience=patience) as client:
            yield client, posted


@pytest.mark.parametrize("death", DEATHS)
async def test_a_death_costs_one_retry_and_a_second_death_no_more(death):
    async with engine([DEATHS[death], WHOLE]) as (client, posted):
        assert await client.ask(VERSES, VerseRequest(seed=3)) == VERSE
        assert posted == [b'{"seed":3}'] * 2
    async with engine([DEATHS[death]]) as (client, posted):
        with pytest.raises(UnavailableError, match="stopped before"):
            await client.ask(VERSES, VerseRequest())
        assert len(posted) == 2


async def test_the_retry_waits_for_a_restart_but_not_for_ever():
    async with engine([b"", WHOLE], [LOADING, OPEN]) as (client, posted):
        assert await client.ask(VERSES, VerseRequest()) == VERSE
    async with engine([b"", WHOLE], [LOADING], patience=0.05) as (client, posted):
        with pytest.raises(UnavailableError):
            await client.ask(VERSES, VerseRequest())
        assert len(posted) == 1


async def test_a_refusal_is_not_retried():
    busy = LOADING.replace(b"unavailable", b"busy")
    for refusal, kind in ((busy, BusyError), (LOADING, UnavailableError)):
        async with engine([refusal, WHOLE]) as (client, posted):
            with pytest.raises(kind):
                await client.ask(VERSES, VerseRequest())
            assert len(posted) == 1
