"""How a command reaches the database."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rapback.db.database import Database

_Result = TypeVar("_Result")


def with_database(work: Callable[["Database"], Awaitable[_Result]]) -> _Result:
    """Open the database that the settings name, do the work, and close it."""
    import asyncio

    from rapback.db.database import Database

    async def run() -> _Result:
        async with Database() as database:
            return await work(database)

    return asyncio.run(run())


def printable(text: str) -> str:
    """Keep someone else's text from steering the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
