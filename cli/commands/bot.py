"""`rapback bot`."""

import typer

app = typer.Typer()


@app.command()
def bot() -> None:
    """Run the Discord bot. It needs only DISCORD_TOKEN."""
    import asyncio
    import logging

    import discord

    from rapback.bot.client import run

    logging.basicConfig(
        level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s: %(message)s"
    )
    logging.getLogger("alembic").setLevel(logging.WARNING)
    # These warn of voice chat and the message-content intent, which rapback has no use for.
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
    logging.getLogger("discord.ext.commands.bot").setLevel(logging.ERROR)
    asyncio.run(run())
