"""A knockout bracket."""

import secrets
from collections.abc import Sequence

from rapback.bot.battles.state import Pairing

MAX_ENTRANTS = 32
MOST_ROUNDS = (MAX_ENTRANTS - 1).bit_length()


def first_round(seeded: Sequence[int]) -> list[Pairing]:
    """Pair the best with the worst, so that byes go to the best and the top two meet last."""
    order = [0]
    while len(order) < len(seeded):
        order = [each for seed in order for each in (seed, 2 * len(order) - 1 - seed)]
    return _paired([seeded[seed] if seed < len(seeded) else None for seed in order])


def next_round(last: Sequence[Pairing]) -> list[Pairing]:
    return _paired([pairing.winner for pairing in last])


def _paired(players: Sequence[int | None]) -> list[Pairing]:
    pairs = zip(players[::2], players[1::2], strict=True)
    return [Pairing(players=pair, match_id=secrets.randbits(62)) for pair in pairs]


def round_name(pairings: Sequence[Pairing]) -> str:
    names = {1: "Final", 2: "Semi-finals", 4: "Quarter-finals"}
    return names.get(len(pairings), f"Round of {2 * len(pairings)}")
