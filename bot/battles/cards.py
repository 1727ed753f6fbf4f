"""How a match and a tournament look. People are shown as mentions, so no name is kept."""

from collections.abc import Mapping
from datetime import timedelta

import discord

from rapback.bot.battles.bracket import round_name
from rapback.bot.battles.state import BoutState, NightState, Outcome, Pairing, Terms
from rapback.bot.forms import quoted
from rapback.bot.text import COLOUR, shorten
from rapback.engine.schemas.judgements import SIDES, TITLES, Judgement, Scorecard, Side, other
from rapback.engine.schemas.matches import Match

Players = Mapping[Side, int]

CORNERS: dict[Side, str] = {"first": "🔴", "second": "🔵"}


def name(players: Players, side: Side) -> str:
    return f"{CORNERS[side]} <@{players[side]}>"


def versus(players: Players) -> str:
    return " vs ".join(name(players, side) for side in SIDES)


def countdown(seconds: float) -> str:
    return discord.utils.format_dt(discord.utils.utcnow() + timedelta(seconds=seconds), "R")


def about(topic: str | None) -> str:
    return f" Topic: **{shorten(topic, 300)}**." if topic else ""


def _terms(rounds: int, terms: Terms) -> str:
    return f"{rounds} round{'s' * (rounds > 1)}, {terms.turn_seconds} seconds a turn."


def match_card(state: BoutState, players: Players) -> str:
    terms = _terms(state.match.rounds, state.terms)
    return f"🎤 **{state.title}**: {versus(players)}. {terms}{about(state.match.topic)}"


def verse_card(match: Match, players: Players, side: Side, text: str) -> discord.Embed:
    description = f"{name(players, side)}\n{quoted(text)}"
    return discord.Embed(title=f"Round {match.round}", description=description, colour=COLOUR)


def scorecard(match: Match, judgement: Judgement, players: Players) -> discord.Embed:
    winner = judgement.winner
    embed = discord.Embed(
        title=f"Round {match.round} of {match.rounds}: the judge",
        description=f"{name(players, winner) + ' takes it.' if winner else ''} {judgement.reason}",
        colour=COLOUR,
    )
    for side in SIDES:
        card = judgement.card(side)
        value = f"<@{players[side]}>\n{_marks(card)}"[:1024]
        embed.add_field(name=f"{CORNERS[side]} {card.total} of 100", value=value, inline=False)
    so_far = (f"{CORNERS[s]} {match.judge_points(s) + judgement.card(s).total}" for s in SIDES)
    return embed.set_footer(text=f"So far: {' · '.join(so_far)}")


def _marks(card: Scorecard) -> str:
    rows = [
        f"`{mark.points:2}/{mark.out_of}` **{TITLES[mark.criterion]}** "
        + shorten("; ".join(mark.evidence), 110)
        for mark in card.marks
    ]
    return "\n".join([*rows, *(f"⚠️ {fault}" for fault in card.faults[:3])])


def result(state: BoutState, outcome: Outcome, players: Players) -> discord.Embed:
    match, winner = state.match, outcome.winner
    if outcome.how == "off":
        rows = [f"{versus(players)} is off. {outcome.why}"]
    elif winner is None:
        rows = [f"{versus(players)} is a draw."]
        if state.night_id:
            rows.append(f"{name(players, 'first')} had to open, and so goes through.")
    else:
        loser = name(players, other(winner))
        how = {"time": f": {loser} ran out of time", "forfeit": f": {loser} forfeits"}
        rows = [f"🏆 {name(players, winner)} wins{how.get(outcome.how, f' against {loser}')}."]
    for at, side in enumerate(SIDES):
        facts = []
        if outcome.how == "points":
            votes = match.crowd.get(side, 0)
            facts.append(
                f"**{match.points(side)}** = judge {match.judge_points(side)} + crowd "
                f"{match.crowd_points(side)} ({votes} vote{'s' * (votes != 1)})"
            )
        if outcome.ratings and (move := outcome.ratings[at]):
            facts.append(f"Elo {move[0]:.0f} → {move[1]:.0f}")
        if facts:
            rows.append(f"{name(players, side)} {' · '.join(facts)}")
    return discord.Embed(title="Result", description="\n".join(rows), colour=COLOUR)


def night_card(
    state: NightState, host_id: int | None, entrants: Mapping[int, int]
) -> discord.Embed:
    """Show the sign-ups, or the bracket once it is drawn."""
    host = f"Hosted by <@{host_id}>. " if host_id else ""
    rows = [f"{host}Each match: {_terms(state.rounds, state.terms)}"]
    if not state.bracket:
        signed = " ".join(f"<@{user_id}>" for user_id in entrants.values())
        rows.append(f"\n**Signed up: {len(entrants)}**\n{signed}")
    for topic, pairings in zip(state.topics, state.bracket, strict=False):
        rows.append(f"\n**{round_name(pairings)}** · {shorten(topic, 100)}")
        rows += (_pairing(pairing, entrants) for pairing in pairings)
    title = "Rap night" + " (paused)" * state.paused
    return discord.Embed(title=title, description="\n".join(rows), colour=COLOUR)


def _pairing(pairing: Pairing, entrants: Mapping[int, int]) -> str:
    names = [
        (f"<@{entrants[number]}>" if number in entrants else "(left)")
        + " ✅" * (number == pairing.winner)
        for number in pairing.players
        if number
    ]
    return " vs ".join(names) if len(names) == 2 else f"{''.join(names) or 'No one'} (bye)"
