"""Servers' settings, taught words and blocks."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "server_settings",
        sa.Column("guild_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("stamp", sa.BigInteger, nullable=False),
        sa.Column("language", sa.Text),
        sa.Column("report_channel_id", sa.BigInteger),
        sa.Column("channel_ids", sa.JSON, nullable=False),
        sa.Column("blocked_words", sa.JSON, nullable=False),
        sa.Column("pronunciations", sa.JSON, nullable=False),
    )
    op.create_table(
        "blocked_users",
        sa.Column("guild_id", sa.BigInteger, primary_key=True),
        sa.Column("user_id", sa.BigInteger, primary_key=True),
    )
