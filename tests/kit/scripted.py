"""An engine that does as a test says, for what the real one won't do on cue: queue, fail, stall."""

import asyncio
import json
import threading

from aiohttp import web

from kit.postgres import free_port
from rapback.engine.schemas.errors import RapbackError
from rapback.engine.schemas.lines import Line
from rapback.engine.schemas.verses import Verse

BANNED = "forbiddenword"
_ENDS = {"A": ["night", "light"], "B": ["day", "play"]}


def make_verse(scheme="ABAB", stanzas=1, voice="rapback", line=None, **fields):
    lines = []
    for number, letter in enumerate(scheme * stanzas):
        end = _ENDS.get(letter, ["go", "slow"])[number // 2 % 2]
        text = line if line and not number else f"I keep a steady beat all {end}"
        span = (text.rfind(" ") + 1, len(text))
        lines.append(Line(text=text, syllables=8, stress="01" * 4, letter=letter, rhyme_span=span))
    usual = {"meter": "flow", "language": "en", "model": "scripted", "seed": 7}
    text = "\n".join(each.text for each in lines)
    return Verse(text=text, lines=lines, scheme=scheme, voice=voice, **usual | fields)


def _verse(body):
    known = ("scheme", "stanzas", "voice", "line", "meter", "language")
    return make_verse(**{name: body[name] for name in known if name in body})


def _screening(body):
    if BANNED in body["text"]:
        return {"allowed": False, "reason": "That has a word that I don't repeat."}
    return {"allowed": True}


class ScriptedEngine:
    """Serves from its own thread. `answers` maps a path to a function of the request's body."""

    def __init__(self):
        self._port = free_port()
        self.url = f"http://127.0.0.1:{self._port}"
        self.answers = {"/v1/verses": _verse, "/v1/replies": _verse, "/v1/screenings": _screening}
        self.voices = [self.voice("rapback")]
        self.positions = []
        """Places in the queue to report before each verse."""
        self.pause = 0
        """Seconds to stall after each of them."""
        self.requests = []
        """Paths and bodies, screenings aside."""

    @staticmethod
    def voice(name, **fields):
        return {
            "name": name,
            "language": "en",
            "model": "scripted",
            "description": "A voice",
        } | fields

    def __enter__(self):
        app = web.Application()
        app.router.add_get("/healthz", self._voices)
        app.router.add_get("/v1/voices", self._voices)
        app.router.add_post("/v1/{name}", self._answer)
        self._runner = web.AppRunner(app, shutdown_timeout=0.1)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._wait(self._runner.setup())
        self.start()
        return self

    def __exit__(self, *_):
        self._wait(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def start(self):
        self._site = web.TCPSite(self._runner, "127.0.0.1", self._port)
        self._wait(self._site.start())

    def stop(self):
        self._wait(self._site.stop())

    def _wait(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _voices(self, request):
        return web.json_response({"voices": self.voices})

    async def _answer(self, request):
        body = await request.json()
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)

        async def send(event, data):
            data = data.model_dump() if hasattr(data, "model_dump") else data
            await response.write(f"event: {event}\ndata: {json.dumps(data)}\n\n".encode())

        if request.path != "/v1/screenings":
            self.requests.append((request.path, body))
            for position in self.positions:
                await send("progress", {"position": position})
                await asyncio.sleep(self.pause)
        try:
            await send("result", self.answers[request.path](body))
        except RapbackError as error:
            await send("error", {"code": error.code, "error": str(error)})
        return response
