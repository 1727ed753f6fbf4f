"""Discord on loopback, for `rapback bot` as a real process: a gateway and the routes that it uses.

Run as a script, this file is `rapback bot` pointed at the address in its first argument.
"""

import asyncio
import itertools
import json
import os
import sys
from collections import defaultdict
from contextlib import asynccontextmanager, suppress

import discord
import yarl
from aiohttp import web

BOT, GUILD, CHANNEL = 100, 200, 300
TOKEN = "loopback-token"
_EVERYTHING = str(discord.Permissions.all().value)


def _user(user_id):
    name = {"username": f"user{user_id}", "discriminator": "0", "avatar": None}
    return {"id": str(user_id), "bot": user_id == BOT, **name}


def _member(user_id):
    return {"user": _user(user_id), "roles": [], "flags": 0, "permissions": _EVERYTHING}


def _json(body, status=200):
    # discord.py takes only this exact content type, with no charset.
    headers = {"Content-Type": "application/json"}
    return web.Response(body=json.dumps(body).encode(), status=status, headers=headers)


async def until(condition, seconds=60, every=0.02):
    """Poll a function, plain or async, and give its first true result."""
    async with asyncio.timeout(seconds):
        while True:
            result = condition()
            if result := await result if asyncio.iscoroutine(result) else result:
                return result
            await asyncio.sleep(every)


class Gateway:
    def __init__(self, guild=GUILD):
        self.guild = guild
        self.messages = {}
        self.reactions = defaultdict(set)
        """What Discord holds: by message ID, a set of (user ID, emoji, burst)."""
        self.commands = []
        self.permissions = discord.Permissions.all()
        self.sessions = 0
        self.refusals = 0
        """Handshakes still to be refused."""
        self._socket = None
        self._answers = {}
        # Discord's IDs are unique across servers, even when two are made in one millisecond.
        now = discord.utils.time_snowflake(discord.utils.utcnow())
        self._ids = itertools.count(now + (guild % 1021 << 12))
        self._sequence = itertools.count(1)

    async def __aenter__(self):
        app = web.Application(client_max_size=2**24)
        message = "/channels/{channel}/messages/{id}"
        app.add_routes(
            [
                web.get("/", self._connect),
                web.get("/users/@me", self._me),
                web.get("/oauth2/applications/@me", self._application),
                web.put("/applications/{id}/commands", self._sync),
                web.post("/interactions/{id}/{token}/callback", self._respond),
                web.patch("/webhooks/{app}/{id}/messages/@original", self._edit),
                web.get(message, self._fetch),
                web.put(message + "/reactions/{emoji}/@me", self._seed),
                web.get(message + "/reactions/{emoji}", self._reactors),
            ]
        )
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.address = f"127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    async def start_bot(self, variables=None, **options):
        environment = {"DISCORD_TOKEN": TOKEN} | os.environ | (variables or {})
        return await asyncio.create_subprocess_exec(
            sys.executable, "-P", __file__, self.address, env=environment, **options
        )

    @asynccontextmanager
    async def running_bot(self, **options):
        """Give the bot's process once it has a session, and kill it afterwards."""
        sessions = self.sessions
        process = await self.start_bot(**options)
        try:
            await until(lambda: self.sessions > sessions or process.returncode is not None)
            yield process
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()

    async def send(self, kind, data):
        """Send an event, which is lost if no bot is listening."""
        if self._socket is not None:
            with suppress(ConnectionError):
                event = {"op": 0, "t": kind, "s": next(self._sequence), "d": data}
                await self._socket.send_json(event)

    async def drop(self, code=4000):
        await self._socket.close(code=code)

    def happen(self, message_id, user_id, emoji, burst=False, added=True):
        """Change a reaction, and give the event that tells of it, unsent."""
        held = self.reactions[message_id]
        (held.add if added else held.discard)((user_id, emoji, burst))
        data = {"user_id": str(user_id), "emoji": {"id": None, "name": emoji}, "burst": burst}
        data |= {"type": int(burst), **self._where(message_id)}
        if added:
            data |= {"member": _member(user_id), "message_author_id": str(BOT)}
        return f"MESSAGE_REACTION_{'ADD' if added else 'REMOVE'}", data

    def clear(self, message_id, emoji=None):
        held = self.reactions[message_id]
        held -= {reaction for reaction in held if emoji in (None, reaction[1])}
        if emoji is None:
            return "MESSAGE_REACTION_REMOVE_ALL", self._where(message_id)
        which = {"emoji": {"id": None, "name": emoji}}
        return "MESSAGE_REACTION_REMOVE_EMOJI", self._where(message_id) | which

    async def slash(self, user_id, name, **options):
        """Use a command, and give its message once that is more than a placeholder."""
        listed = [{"name": key, "type": 3, "value": value} for key, value in options.items()]
        data = {"id": "1", "name": name, "type": 1, "options": listed}
        return await self._interact(user_id, {"type": 2, "data": data})

    async def click(self, user_id, message, custom_id):
        data = {"custom_id": custom_id, "component_type": 2}
        return await self._interact(user_id, {"type": 3, "data": data, "message": message})

    async def _interact(self, user_id, fields):
        key = next(self._ids)
        self._answers[key] = asyncio.get_running_loop().create_future()
        usual = {"id": str(key), "token": str(key), "application_id": str(BOT), "version": 1}
        usual |= {
            "guild_id": str(self.guild),
            "member": _member(user_id),
            "app_permissions": str(self.permissions.value),
        }
        usual |= {"channel": {"id": str(CHANNEL), "type": 0}, "attachment_size_limit": 2**23}
        await self.send("INTERACTION_CREATE", usual | fields)
        return await asyncio.wait_for(self._answers[key], 60)

    def _where(self, message_id):
        return {
            "message_id": str(message_id),
            "channel_id": str(CHANNEL),
            "guild_id": str(self.guild),
        }

    async def _connect(self, request):
        if self.refusals:
            self.refusals -= 1
            return web.Response(status=503)
        socket = web.WebSocketResponse(compress=False)
        await socket.prepare(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 41250}})
        async for frame in socket:
            op = frame.json()["op"] if frame.type == web.WSMsgType.TEXT else None
            if op == 1:
                await socket.send_json({"op": 11})
            elif op in (2, 6):
                self._socket = socket
                shard = frame.json()["d"].get("shard", [0, 1])
                await (self._greet(shard) if op == 2 else self.send("RESUMED", {}))
                self.sessions += 1
        return socket

    async def _greet(self, shard):
        ready = {
            "user": _user(BOT),
            "session_id": "1",
            "resume_gateway_url": f"ws://{self.address}",
        }
        ready["shard"] = shard
        await self.send("READY", ready | {"guilds": [{"id": str(self.guild), "unavailable": True}]})
        guild = {"id": str(self.guild), "unavailable": False, "members": [_member(BOT)]}
        guild["roles"] = [{"id": str(self.guild), "name": "@everyone", "permissions": _EVERYTHING}]
        guild["channels"] = [{"id": str(CHANNEL), "type": 0, "name": "cypher", "position": 0}]
        await self.send("GUILD_CREATE", guild)

    async def _me(self, request):
        if request.headers["Authorization"] != f"Bot {TOKEN}":
            return _json({"message": "401: Unauthorized", "code": 0}, 401)
        return _json(_user(BOT))

    async def _application(self, request):
        about = {"id": str(BOT), "name": "rapback", "description": "", "icon": None}
        flags = {"bot_public": True, "bot_require_code_grant": False, "verify_key": ""}
        return _json(about | flags | {"owner": _user(1)})

    async def _sync(self, request):
        self.commands = await request.json()
        ids = {"id": "1", "application_id": str(BOT), "description": ""}
        return _json([ids | command for command in self.commands])

    def _write(self, key, fields):
        blank = {"id": str(key), "channel_id": str(CHANNEL), "type": 20, "author": _user(BOT)}
        message = self.messages.setdefault(key, blank | {"content": ""})
        message |= {
            name: fields[name] for name in ("content", "embeds", "components") if name in fields
        }
        is_final = message.get("embeds") or (message["content"] or "⏳")[0] not in "⏳✍"
        if is_final and not self._answers[key].done():
            self._answers[key].set_result(message)
        return message

    async def _respond(self, request):
        key = int(request.match_info["id"])
        self._write(key, (await request.json()).get("data") or {})
        return _json({"interaction": {"id": str(key)}})

    async def _edit(self, request):
        if request.content_type == "application/json":
            fields = await request.json()
        else:
            fields = json.loads((await request.post())["payload_json"])
        return _json(self._write(int(request.match_info["id"]), fields))

    async def _seed(self, request):
        event = self.happen(int(request.match_info["id"]), BOT, request.match_info["emoji"])
        await self.send(*event)
        return web.Response(status=204)

    async def _fetch(self, request):
        key = int(request.match_info["id"])
        if key not in self.messages:
            return _json({"message": "Unknown Message", "code": 10008}, 404)
        held, shown = self.reactions[key], []
        for emoji in {emoji for _, emoji, _ in held}:
            bursts = [burst for _, each, burst in held if each == emoji]
            details = {"burst": sum(bursts), "normal": len(bursts) - sum(bursts)}
            counts = {"count": len(bursts), "count_details": details}
            me = {"me": (BOT, emoji, False) in held, "me_burst": False}
            shown.append({"emoji": {"id": None, "name": emoji}} | counts | me)
        return _json(self.messages[key] | {"reactions": shown})

    async def _reactors(self, request):
        wanted = (request.match_info["emoji"], request.query.get("type") == "1")
        held = self.reactions[int(request.match_info["id"])]
        after = int(request.query.get("after", 0))
        users = sorted(user for user, *rest in held if tuple(rest) == wanted and user > after)
        return _json([_user(user) for user in users[: int(request.query["limit"])]])


if __name__ == "__main__":
    from rapback.cli.main import main

    address, sys.argv[1:] = sys.argv[1], ["bot"]
    discord.http.Route.BASE = f"http://{address}"
    discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(f"ws://{address}/")
    main()
