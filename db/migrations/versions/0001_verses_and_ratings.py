"""Verses, ratings and privacy."""

import secrets
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

MOMENT = sa.DateTime(timezone=True)


def _key(name: str, kind: Any = sa.BigInteger, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True, autoincrement=False, **options)


def _required(kind: Any, *names: str, **options: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False, **options) for name in names]


def upgrade() -> None:
    op.create_table(
        "verses",
        _key("id"),
        sa.Column("guild_id", sa.BigInteger),
        sa.Column("channel_id", sa.BigInteger),
        sa.Column("user_id", sa.BigInteger, index=True),
        *_required(sa.Text, "endpoint", "voice", "style", "model", "language", "scheme"),
        *_required(sa.BigInteger, "seed", "fire", "sense", "nonsense"),
        *_required(sa.Double, "score"),
        *_required(sa.Boolean, "blind", "withdrawn"),
        *_required(MOMENT, "created_at"),
        *_required(MOMENT, "active_at", index=True),
        *_required(sa.JSON, "request", "answer"),
    )
    for columns in (["guild_id", "blind", "withdrawn", "score"], ["guild_id", "created_at"]):
        op.create_index(f"ix_verses_{'_'.join(columns)}", "verses", columns)
    op.create_table(
        "reactions",
        _key("verse_id"),
        _key("user_id", index=True),
        _key("emoji", sa.Text),
        _key("kind", sa.Text),
        sa.Column("guild_id", sa.BigInteger),
        *_required(MOMENT, "created_at"),
    )
    op.create_table(
        "verdicts",
        _key("verse_id"),
        _key("user_id", index=True),
        sa.Column("guild_id", sa.BigInteger),
        *_required(sa.Text, "label"),
    )
    op.create_table(
        "tallies",
        _key("guild_id"),
        _key("blind", sa.Boolean),
        *(_key(name, sa.Text) for name in ("voice", "language", "scheme")),
        *(_key(name) for name in ("fire", "sense", "nonsense")),
        *_required(sa.BigInteger, "verses"),
    )
    installation = op.create_table("installation", _key("id"), *_required(sa.Text, "secret"))
    op.bulk_insert(installation, [{"id": 1, "secret": secrets.token_hex(32)}])
    op.create_table("erasures", _key("pseudonym", sa.Text), *_required(MOMENT, "erased_at"))
    op.create_table("departures", _key("guild_id"), *_required(MOMENT, "left_at"))
    op.create_table(
        "complaints",
        _key("message_id"),
        _key("user_id"),
        sa.Column("guild_id", sa.BigInteger),
        *_required(sa.Text, "link", "reason"),
        *_required(MOMENT, "created_at"),
    )
