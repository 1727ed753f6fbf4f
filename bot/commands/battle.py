"""/battle and /leaderboard."""

from typing import cast

import discord
from discord import app_commands
from discord.app_commands import Range

from rapback.bot.battles import cards, crowd
from rapback.bot.battles.arena import Arena
from rapback.bot.battles.bout import Bout
from rapback.bot.battles.buttons import ShowButton, match_buttons
from rapback.bot.battles.state import BoutState, Terms
from rapback.bot.core import Rapback
from rapback.bot.feature import NO_PINGS, Feature, RefusedError
from rapback.bot.forms import form_number, form_text, open_form
from rapback.bot.guard import guarded
from rapback.bot.reply import replying
from rapback.bot.text import COLOUR
from rapback.db import standings
from rapback.engine.schemas.matches import MAX_MATCH_ROUNDS, Match
from rapback.engine.schemas.verses import MAX_TOPIC

_FORM = "rapback:turn"
_PLACES = 10


class Battles(Feature):
    help = ("`/battle` takes on me or a member before a judge, and `/leaderboard` ranks you.",)
    help_order = 20
    dynamic_items = (ShowButton,)

    def __init__(self, rapback: Rapback) -> None:
        super().__init__(rapback)
        self.arena = Arena(rapback)

    async def cog_load(self) -> None:
        await self.arena.restore()
        if self.bot.is_ready():
            self.arena.resume()

    async def cog_unload(self) -> None:
        await self.arena.close()

    @Feature.listener()
    async def on_ready(self) -> None:
        self.arena.resume()

    @Feature.listener()
    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        """A match moves to its channel now, or the player would lose on time without a prompt."""
        for bout in self.arena.bouts.values():
            if bout.channel_id == event.thread_id:
                bout.cue()

    def people(self) -> set[int]:
        return self.arena.people()

    @Feature.listener()
    async def on_rapback_erased(self, user_id: int) -> None:
        await self.arena.forget(user_id)

    @app_commands.command()
    @app_commands.describe(
        opponent="A member to challenge. Leave it out to battle me",
        rounds="How many verses each of you raps (3)",
        about="A topic for both of you",
        seconds="The time for a turn (120)",
        vote="Seconds for the crowd to vote at the end (30; none against me)",
    )
    @guarded
    async def battle(
        self,
        interaction: discord.Interaction,
        opponent: discord.User | None = None,
        rounds: Range[int, 1, MAX_MATCH_ROUNDS] = 3,
        about: Range[str, 1, MAX_TOPIC] | None = None,
        seconds: Range[int, 30, 3600] = 120,
        vote: Range[int, 0, 3600] | None = None,
    ) -> None:
        """Battle me or a member, in rounds, before a judge and the crowd."""
        arena, user_id, guild_id = self.arena, interaction.user.id, interaction.guild_id
        rival_id = opponent.id if opponent else arena.bot_id
        against_me = rival_id == arena.bot_id
        if opponent and not against_me:
            if opponent.bot or rival_id == user_id:
                raise RefusedError("Challenge another person, or leave out the opponent to get me.")
            if not isinstance(opponent, discord.Member):
                raise RefusedError("Challenge them in a server that you are both in.")
        arena.check_venue(interaction)
        arena.check_free(user_id, guild_id)
        if vote is None:
            vote = 0 if against_me else 30
        async with replying(self.rapback, interaction, private=True) as reply:
            await arena.check_topic(guild_id, about)
            state = BoutState(
                match=Match(rounds=rounds, topic=about),
                terms=Terms(turn_seconds=seconds, vote_seconds=vote if guild_id else 0),
                home_id=cast(int, interaction.channel_id),
                accepted=against_me,
            )
            arena.add_bout(interaction.id, guild_id, [user_id, rival_id], state).cue()
            await reply.show("It's on. You open." if against_me else "Challenge sent. You open.")

    def _bout(self, match_id: int) -> Bout:
        if (bout := self.arena.bouts.get(match_id)) is None or bout.is_over:
            raise RefusedError("That battle is over. Start another with /battle.")
        return bout

    async def press(self, interaction: discord.Interaction, action: str, match_id: int) -> None:
        bout, user_id = self._bout(match_id), interaction.user.id
        if action == "rap":
            bout.check_turn(user_id)
            title = f"Round {bout.match.round} of {bout.match.rounds}"
            await open_form(interaction, f"{_FORM}:{match_id}", title, bout.drafts.get(user_id))
        elif action == "forfeit":
            bout.side_of(user_id)
            await interaction.response.send_message(
                "Give up the whole match?", view=match_buttons(match_id, "concede"), ephemeral=True
            )
        else:
            async with replying(self.rapback, interaction, private=True, cooldown=False) as reply:
                await reply.show(await self._act(bout, action, user_id))

    async def _act(self, bout: Bout, action: str, user_id: int) -> str:
        if action == "first" or action == "second":
            await crowd.vote(bout, user_id, "first" if action == "first" else "second")
            return "Your vote is in. Press the other button to change it."
        side = bout.side_of(user_id)
        async with bout.changing():
            if action == "concede":
                bout.forfeit(side)
                return "You have forfeited."
            if bout.state.accepted:
                raise RefusedError("That battle has begun already.")
            if action == "decline":
                bout.call_off(f"{cards.name(bout.players, side)} said no.")
                return "It's off."
            if side == "first":
                raise RefusedError("It's for your opponent to accept. Decline takes it back.")
            self.arena.check_free(user_id, bout.guild_id)
            bout.state.accepted = True
            return "You're in. I'll call you when it's your turn."

    @Feature.listener()
    async def on_interaction(self, interaction: discord.Interaction) -> None:
        if (match_id := form_number(interaction, _FORM)) is not None:
            await self._from_form(interaction, match_id)

    @guarded
    async def _from_form(self, interaction: discord.Interaction, match_id: int) -> None:
        bout = self._bout(match_id)
        # No placeholder: the verse in the thread is the answer.
        await interaction.response.defer()
        await bout.take(interaction.user.id, form_text(interaction))

    @app_commands.command()
    @app_commands.guild_only()
    @guarded
    async def leaderboard(self, interaction: discord.Interaction) -> None:
        """See this server's rappers, ranked by Elo."""
        guild_id = cast(int, interaction.guild_id)
        async with self.rapback.caught_up() as session:
            places = await standings.board(session, guild_id, _PLACES, interaction.user.id)
        rows = [
            f"`{place:2}` <@{row.user_id}> **{row.rating:.0f}** · {row.wins} won, {row.losses} lost"
            + f", {row.draws} drawn" * bool(row.draws)
            for place, row in places
        ]
        text = "\n".join(rows) or "No one has finished a battle here yet. Try /battle."
        embed = discord.Embed(title="Leaderboard", description=text, colour=COLOUR)
        await interaction.response.send_message(embed=embed, allowed_mentions=NO_PINGS)
