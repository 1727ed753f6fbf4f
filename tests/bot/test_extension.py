import logging

import discord
import pytest
from discord import app_commands
from discord.ext import commands
from kit.fixtures import open_club

from rapback.bot.feature import Feature, RefusedError, VerseButton
from rapback.bot.guard import guarded, tell
from rapback.bot.posting import post_verse
from rapback.db.tables.verses import StoredVerse
from rapback.engine.schemas.verses import REPLIES, ReplyRequest


class Guest(Feature):
    help = ("`/guest` is new.",)
    refused = None

    def buttons(self):
        async def press(interaction, stored):
            await tell(interaction, stored.scheme)

        return [VerseButton("scheme", "Scheme", "🔤", press)]

    async def check(self, asker):
        if asker.user.id == self.refused:
            raise RefusedError("Not you.")

    async def request_fields(self, guild_id):
        return {"blocked_words": ["kale"], "language": "hi"}

    @guarded
    async def answer(self, message):
        await post_verse(self.rapback, message, REPLIES, ReplyRequest(text="my challenge"))


@pytest.fixture
def guest(club):
    club.rapback.features.append(feature := Guest(club.rapback))
    return feature


async def test_a_feature_adds_a_button_help_a_check_and_fields(club, guest, scripted):
    answer = await club.rap(scheme="AABB")
    assert (await club.bob.click(answer, label="Scheme")).response.content == "AABB"
    assert "/guest" in (await club.bob.slash(club.channel, "help")).response.embeds[0].description
    await club.rap(language="en")
    assert [(body["language"], body["blocked_words"]) for _, body in scripted.requests] == [
        ("hi", ["kale"]),
        ("en", ["kale"]),
    ]
    guest.refused = club.bob.id
    assert (await club.rap(club.bob)).content == "Not you."
    assert (await club.bob.click(answer, label="Again")).response.content == "Not you."


async def test_a_verse_can_answer_a_message(club, guest, scripted):
    challenge = await club.alice.send(club.channel, "hello")
    await guest.answer(challenge)
    reply = club.channel.last_message
    assert reply.reference.message_id == challenge.id
    assert len(reply.reactions) == 3
    assert [(v.id, v.user_id) for v in await club.rows(StoredVerse)] == [(reply.id, club.alice.id)]

    scripted.stop()
    await guest.answer(challenge)
    assert [m.content for m in club.channel.history()[2:]] == [
        "The engine can't be reached. Try again in a minute."
    ]


async def test_a_missing_permission_is_named(club, guest):
    denied = {club.guild.default_role: discord.PermissionOverwrite(embed_links=False)}
    channel = club.guild.create_text_channel("plain", overwrites=denied)
    await guest.answer(await club.alice.send(channel, "hello"))
    assert "Embed Links" in channel.last_message.content


async def test_a_surprise_is_answered_and_logged_without_anyones_words(club, guest, caplog):
    async def broken(guild_id, request):
        raise KeyError(request.topic)

    guest.steer = broken
    with caplog.at_level(logging.INFO):
        assert "went wrong" in (await club.rap(about="my secret")).content
    assert "KeyError" in caplog.text
    assert "my secret" not in caplog.text


async def test_every_command_answers_its_own_faults_and_help_fits_a_screen(club):
    tree = club.env.bot.tree
    every = [*tree.walk_commands(), *tree.get_commands(type=discord.AppCommandType.message)]
    leaves = [command for command in every if not isinstance(command, app_commands.Group)]
    assert [c.name for c in leaves if not hasattr(c.callback, "answers_faults")] == []
    text = (await club.alice.slash(club.channel, "help")).response.embeds[0].description
    assert text.startswith("`/rap ABAB`")
    assert len(text.splitlines()) <= 25


async def test_it_needs_no_privileged_intent(club):
    intents = club.env.bot.intents
    assert not (intents.message_content or intents.members or intents.presences)


async def test_as_an_extension_it_is_a_good_guest(sqlite_url, scripted, monkeypatch):
    monkeypatch.setenv("RAPBACK_ENGINE_URL", scripted.url)

    class Help(commands.Cog):
        @app_commands.command()
        async def help(self, interaction):
            await interaction.response.send_message("the host's help")

    class Host(commands.Bot):
        async def setup_hook(self):
            await self.add_cog(Help())
            await self.load_extension("rapback.bot")
            await self.tree.sync()

    host = Host(
        "!", intents=discord.Intents.default(), allowed_mentions=discord.AllowedMentions.all()
    )
    async with open_club(host) as club:
        assert (await club.alice.slash(club.channel, "help")).response.content == "the host's help"
        assert (await club.alice.slash(club.channel, "rapback-help")).response.embeds
        await club.rap(about="@everyone")
        await club.rap(scheme="not a scheme")
        assert club.env.errors == []
        sent = [
            r.json.get("data", r.json)
            for r in club.env.http_requests[-8:]
            if isinstance(r.json, dict)
        ]
        ours = [body for body in sent if body.get("embeds") or body.get("content")][-2:]
        assert [body["allowed_mentions"] for body in ours] == [{"parse": []}] * 2

        await host.remove_cog("rapback")
        assert [command.name for command in host.tree.get_commands()] == ["help"]
        assert list(host.cogs) == ["Help"]
