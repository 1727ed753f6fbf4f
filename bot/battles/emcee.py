"""What the bot says and does in a match."""

from contextlib import suppress
from typing import TYPE_CHECKING

import discord

from rapback.bot.battles import cards
from rapback.bot.battles.buttons import match_buttons
from rapback.bot.battles.state import Outcome
from rapback.bot.posting import post_verse
from rapback.engine.schemas.judgements import JUDGEMENTS, Side
from rapback.engine.schemas.verses import REPLIES

if TYPE_CHECKING:
    from rapback.bot.battles.bout import Bout

_FOR_THREADS = discord.Permissions(create_public_threads=True, send_messages_in_threads=True)


async def post_card(bout: "Bout") -> None:
    text = cards.match_card(bout.state, bout.players)
    if bout.state.accepted:
        card = await bout.say(text)
    else:
        invited = bout.players["second"]
        buttons = match_buttons(bout.id, "accept", "decline")
        card = await bout.say(f"{text}\n<@{invited}>, are you in?", ping=[invited], view=buttons)
    bout.state.card_id = card.id


async def open_floor(bout: "Bout") -> None:
    """Start a thread from the match's card, or where that is denied, stay in the channel."""
    state, home = bout.state, await bout.channel()
    floor = state.home_id
    if (
        isinstance(home, discord.TextChannel)
        and home.permissions_for(home.guild.me) >= _FOR_THREADS
    ):
        with suppress(discord.HTTPException):
            card = home.get_partial_message(state.card_id or 0)
            floor = (await card.create_thread(name=state.title, auto_archive_duration=1440)).id
    state.channel_id = floor
    await bout.amend(
        home.id, state.card_id, content=cards.match_card(state, bout.players), view=None
    )


async def call_player(bout: "Bout", side: Side) -> None:
    match = bout.match
    text = (
        f"{cards.name(bout.players, side)}, you're up in round {match.round} of {match.rounds}."
        f"{cards.about(match.topic)} Time ends {cards.countdown(bout.state.terms.turn_seconds)}.\n"
        "-# Press the button, or send your verse"
        + (f" with <@{bout.arena.bot_id}> in it." if bout.guild_id else ".")
    )
    await _prompt(bout, text, bout.turn_buttons(), [bout.players[side]])


async def call_vote(bout: "Bout") -> None:
    text = (
        f"🗳️ {cards.versus(bout.players)}: who won? Vote here, or react to their verses. "
        f"Voting ends {cards.countdown(bout.state.terms.vote_seconds)}."
    )
    await _prompt(bout, text, match_buttons(bout.id, "first", "second"), [])


async def _prompt(bout: "Bout", text: str, buttons: discord.ui.View, ping: list[int]) -> None:
    """After a pause or a restart, the same message shows the new time."""
    state = bout.state
    if not await bout.amend(bout.channel_id, state.prompt_id, content=text):
        state.prompt_id = (await bout.say(text, view=buttons, ping=ping)).id
        state.prompted_after = len(bout.match.verses)


async def drop_spent_prompt(bout: "Bout") -> None:
    state = bout.state
    if state.prompt_id and (bout.is_over or state.prompted_after != len(bout.match.verses)):
        with suppress(discord.HTTPException):
            channel = bout.rapback.bot.get_partial_messageable(bout.channel_id)
            await channel.get_partial_message(state.prompt_id).delete()
        state.prompt_id = None


async def rap(bout: "Bout") -> None:
    posted = await post_verse(
        bout.rapback,
        await bout.channel(),
        REPLIES,
        bout.match.reply_request().model_copy(update={"priority": bool(bout.night)}),
        title=f"Round {bout.match.round}",
        content=cards.name(bout.players, "second"),
        buttons=[],
        user_id=bout.players["first"],
    )
    bout.add_verse(posted.verse.text, posted.message)


async def judge_round(bout: "Bout") -> None:
    request = bout.match.judgement_request().model_copy(update={"priority": bool(bout.night)})
    judgement = await bout.rapback.ask(bout.guild_id, JUDGEMENTS, request)
    await bout.say(embed=cards.scorecard(bout.match, judgement, bout.players))
    bout.match.judgements.append(judgement)


async def tell_result(bout: "Bout", outcome: Outcome) -> None:
    state, embed = bout.state, cards.result(bout.state, outcome, bout.players)
    await drop_spent_prompt(bout)
    if state.channel_id:
        await bout.say(embed=embed)
    # In a shared channel the result has just been posted.
    if state.channel_id != state.home_id:
        text = cards.match_card(state, bout.players)
        await bout.amend(state.home_id, state.card_id, content=text, embed=embed, view=None)
