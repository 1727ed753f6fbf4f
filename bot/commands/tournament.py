"""/tournament."""

import random
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import cast

import discord
from discord import app_commands
from discord.app_commands import Range

from rapback.bot.battles import cards
from rapback.bot.battles.arena import arena_of
from rapback.bot.battles.bracket import MOST_ROUNDS
from rapback.bot.battles.night import Night
from rapback.bot.battles.state import NightState, Terms
from rapback.bot.feature import Feature, RefusedError
from rapback.bot.guard import guarded
from rapback.bot.reply import replying
from rapback.engine.schemas.errors import BadRequestError
from rapback.engine.schemas.matches import MAX_MATCH_ROUNDS
from rapback.engine.schemas.verses import MAX_TOPIC

_TOPICS = (
    "breakfast, Monday mornings, bad wifi, the gym, group chats, homework, public transport, "
    "your cooking, being broke, video games, the weather, haircuts, alarm clocks, road trips, "
    "pets, outer space, old phones, the neighbours, holidays, dancing, superheroes, laundry"
)


def _listed(typed: str) -> list[str]:
    return [topic for part in re.split("[,;，]", typed) if (topic := " ".join(part.split()))]


class Tournaments(Feature):
    help = ("`/tournament open` hosts a rap night: sign-ups, a bracket, a crowd vote, a champion.",)
    help_order = 21
    tournament = app_commands.Group(name="tournament", description="Rap night", guild_only=True)

    @tournament.command(name="open")
    @app_commands.describe(
        topics="One for each round of the bracket, with commas between. I choose any others",
        rounds="How many verses each player raps in a match (2)",
        seconds="The time for a turn (120)",
        vote="Seconds for the crowd to vote on each match (60)",
        with_bot="Put me in the bracket too",
    )
    @guarded
    async def open_night(
        self,
        interaction: discord.Interaction,
        topics: Range[str, 1, MAX_TOPIC] | None = None,
        rounds: Range[int, 1, MAX_MATCH_ROUNDS] = 2,
        seconds: Range[int, 30, 3600] = 120,
        vote: Range[int, 0, 3600] = 60,
        with_bot: bool = False,
    ) -> None:
        """Open sign-ups, with you as the host."""
        arena, guild_id = arena_of(self.rapback), cast(int, interaction.guild_id)
        arena.check_venue(interaction)
        if len(chosen := _listed(topics or "")) > MOST_ROUNDS:
            raise BadRequestError(f"Give at most {MOST_ROUNDS} topics: one for each round.")
        async with replying(self.rapback, interaction, private=True) as reply:
            await arena.check_topic(guild_id, topics)
            if running := self._find(guild_id):
                raise RefusedError(f"There is a tournament in <#{running.channel_id}> already.")
            spare = [topic for topic in _listed(_TOPICS) if topic not in chosen]
            state = NightState(
                rounds=rounds,
                terms=Terms(turn_seconds=seconds, vote_seconds=vote),
                channel_id=cast(int, interaction.channel_id),
                topics=chosen + random.sample(spare, MOST_ROUNDS - len(chosen)),
            )
            night = Night(arena, interaction.id, guild_id, interaction.user.id, state)
            if with_bot:
                night.join(arena.bot_id)
            arena.nights[night.id] = night
            night.cue()
            await reply.show(
                "Sign-ups are open. Press Join to play too, and Start when all are in."
            )

    @tournament.command()
    @guarded
    async def join(self, interaction: discord.Interaction) -> None:
        """Sign up."""
        await self.press(interaction, "join")

    @tournament.command()
    @guarded
    async def leave(self, interaction: discord.Interaction) -> None:
        """Drop out. If you are in a match, you forfeit it."""
        await self.press(interaction, "leave")

    @tournament.command()
    @guarded
    async def start(self, interaction: discord.Interaction) -> None:
        """Close sign-ups and draw the bracket."""
        await self.press(interaction, "start")

    @tournament.command()
    @guarded
    async def bracket(self, interaction: discord.Interaction) -> None:
        """See how it stands."""
        night = self._night(interaction)
        embed = cards.night_card(night.state, night.host_id, night.entrants)
        await interaction.response.send_message(embed=embed, ephemeral=True)

    @tournament.command()
    @guarded
    async def pause(self, interaction: discord.Interaction) -> None:
        """Stop every clock."""
        async with self._changing(interaction, "Paused.") as night:
            night.pause(True)
            await _announce(night, "⏸️ Rap night is paused, and every clock is stopped.")

    @tournament.command()
    @guarded
    async def resume(self, interaction: discord.Interaction) -> None:
        """Go on after a pause, with fresh clocks."""
        async with self._changing(interaction, "Resumed.") as night:
            night.pause(False)
            players = [user_id for bout in night.bouts for user_id in bout.players.values()]
            called = " ".join(f"<@{user_id}>" for user_id in players)
            await _announce(night, f"▶️ Rap night is back on. {called}", players)

    @tournament.command()
    @app_commands.describe(player="A player to take out. Leave it out to end the matches early")
    @guarded
    async def skip(
        self, interaction: discord.Interaction, player: discord.User | None = None
    ) -> None:
        """Take a player out, or decide now: the match in this thread, or else all of them."""
        async with self._changing(interaction, "Skipped.") as night:
            if player:
                await night.withdraw(player.id)
                return
            if not (bouts := night.bouts):
                raise RefusedError("No match is being played.")
            for bout in [b for b in bouts if b.channel_id == interaction.channel_id] or bouts:
                with suppress(RefusedError):
                    async with bout.changing():
                        await bout.decide()

    @tournament.command()
    @guarded
    async def cancel(self, interaction: discord.Interaction) -> None:
        """Call the whole tournament off."""
        async with self._changing(interaction, "Cancelled.") as night:
            night.call_off("The host cancelled it.")

    async def press(
        self, interaction: discord.Interaction, action: str, night_id: int | None = None
    ) -> None:
        if night_id and night_id not in arena_of(self.rapback).nights:
            raise RefusedError("That tournament is over.")
        done = {"join": "You're in.", "leave": "You're out.", "start": "The bracket is drawn."}
        async with self._changing(interaction, done[action], action == "start") as night:
            if action == "join":
                night.join(interaction.user.id)
            elif action == "leave":
                await night.withdraw(interaction.user.id)
            else:
                await night.start()

    def _find(self, guild_id: int | None) -> Night | None:
        nights = arena_of(self.rapback).nights.values()
        return next((n for n in nights if n.guild_id == guild_id and not n.is_over), None)

    def _night(self, interaction: discord.Interaction) -> Night:
        if not (night := self._find(interaction.guild_id)):
            raise RefusedError("There is no tournament here. Host one with /tournament open.")
        return night

    @asynccontextmanager
    async def _changing(
        self, interaction: discord.Interaction, done: str, for_hosts: bool = True
    ) -> AsyncIterator[Night]:
        night, may = self._night(interaction), interaction.permissions
        is_host = interaction.user.id == night.host_id or may.manage_guild or may.manage_events
        if for_hosts and not is_host:
            raise RefusedError("That's for the host, or someone who may manage events.")
        async with replying(self.rapback, interaction, private=True, cooldown=False) as reply:
            async with night.changing():
                yield night
            await reply.show(done)


async def _announce(night: Night, text: str, ping: list[int] | None = None) -> None:
    with suppress(discord.HTTPException):
        await night.say(text, ping=ping or [])
