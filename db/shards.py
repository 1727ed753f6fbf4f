"""Which servers a bot process answers for, by Discord's rule. DMs are on shard 0."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import ColumnElement, SQLColumnExpression, func, true

_LOW_BITS = 2**22


class Shards(NamedTuple):
    total: int = 1
    ids: Collection[int] = (0,)

    def hold(self, guild_id: int | None) -> bool:
        return (guild_id or 0) // _LOW_BITS % self.total in self.ids

    def holding(self, guild_id: SQLColumnExpression[int | None]) -> ColumnElement[bool]:
        if len(set(self.ids)) == self.total:
            return true()
        return (func.coalesce(guild_id, 0) // _LOW_BITS % self.total).in_(self.ids)
