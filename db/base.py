"""What every table shares, including its duty to answer for people's data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, ClassVar

from sqlalchemy import (
    JSON,
    BigInteger,
    ColumnElement,
    DateTime,
    Dialect,
    MetaData,
    Text,
    TypeDecorator,
    delete,
    or_,
    select,
    update,
)
from sqlalchemy.ext.asyncio import AsyncSession
from sqlalchemy.orm import DeclarativeBase


def now() -> datetime:
    return datetime.now(UTC)


class UtcDateTime(TypeDecorator[datetime]):
    """A moment that keeps its time zone on SQLite too."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Holds:
    """Whose data a table holds."""

    what: str
    """The rows, as `/mydata` names them to their owner."""
    users: tuple[str, ...]
    """The columns that name a person."""
    guild: str | None
    """The column that names a server."""
    blank: Mapping[str, Any] = field(default_factory=dict)
    """Values that overwrite a person's rows, where others' data needs those rows to stay."""


class Base(DeclarativeBase):
    """A table sets `holds`, and overrides a method where its columns don't tell the whole story."""

    metadata = MetaData(naming_convention={"ix": "ix_%(table_name)s_%(column_0_N_name)s"})
    type_annotation_map: ClassVar = {
        int: BigInteger,
        str: Text,
        datetime: UtcDateTime,
        dict[str, Any]: JSON,
    }
    holds: ClassVar[Holds]

    @classmethod
    def _names(cls, user_id: int) -> ColumnElement[bool]:
        return or_(*(cls.__table__.c[name] == user_id for name in cls.holds.users))

    @classmethod
    async def export_user(cls, session: AsyncSession, user_id: int) -> list[dict[str, Any]]:
        if not cls.holds.users:
            return []
        rows = await session.execute(select(cls.__table__).where(cls._names(user_id)))
        return [dict(row) for row in rows.mappings()]

    @classmethod
    async def erase_user(cls, session: AsyncSession, user_id: int) -> None:
        if cls.holds.users:
            erase = update(cls).values(dict(cls.holds.blank)) if cls.holds.blank else delete(cls)
            await session.execute(erase.where(cls._names(user_id)))

    @classmethod
    async def erase_guild(cls, session: AsyncSession, guild_id: int) -> None:
        if cls.holds.guild:
            await session.execute(delete(cls).where(cls.__table__.c[cls.holds.guild] == guild_id))
