"""The Discord bot. `create_bot()` makes one, and `load_extension("rapback.bot")` joins yours."""

from rapback.bot.client import create_bot
from rapback.bot.core import setup

__all__ = ["create_bot", "setup"]
