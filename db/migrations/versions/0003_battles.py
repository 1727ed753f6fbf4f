"""Battles, tournaments and leaderboards."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def _numbers(*names: str, **options: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, sa.BigInteger, autoincrement=False, **options) for name in names]


def upgrade() -> None:
    op.create_table(
        "matches",
        *_numbers("id", primary_key=True),
        *_numbers("guild_id"),
        *_numbers("first_user_id", "second_user_id", nullable=False),
        sa.Column("state", sa.JSON, nullable=False),
    )
    op.create_table(
        "crowd_votes",
        *_numbers("match_id", "user_id", primary_key=True),
        *_numbers("guild_id"),
        sa.Column("side", sa.Text, nullable=False),
    )
    op.create_table(
        "tournaments",
        *_numbers("id", primary_key=True),
        *_numbers("guild_id", nullable=False),
        *_numbers("user_id"),
        sa.Column("state", sa.JSON, nullable=False),
    )
    op.create_table(
        "entrants",
        *_numbers("tournament_id", "number", primary_key=True),
        *_numbers("guild_id", "user_id", nullable=False),
    )
    op.create_table(
        "standings",
        *_numbers("guild_id", "user_id", primary_key=True),
        sa.Column("rating", sa.Double, nullable=False),
        *_numbers("wins", "losses", "draws", nullable=False),
    )
