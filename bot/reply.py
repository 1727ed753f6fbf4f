"""An answer that takes a while: a placeholder at once, then progress, then the result."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any

import discord

from rapback.bot.feature import NO_PINGS, Asker, RefusedError, Source
from rapback.bot.guard import PLACEHOLDER
from rapback.engine.schemas.base import Answered, Asked, Endpoint, Progress
from rapback.engine.schemas.errors import BadRequestError, ImpossibleError

if TYPE_CHECKING:
    from rapback.bot.core import Rapback

Target = Source | discord.TextChannel | discord.Thread | discord.DMChannel
"""Something to answer, or a channel to speak in unasked."""

_SECONDS_BETWEEN_EDITS = 1.5
_NEEDED = ("embed_links", "attach_files")


def progress_text(progress: Progress) -> str:
    if progress.position:
        return f"⏳ You're number {progress.position} in the queue."
    filled = 10 * progress.done // progress.total if progress.total else 0
    return f"✍️ Working on it {'▰' * filled}{'▱' * (10 - filled)}"


class Reply:
    def __init__(self, rapback: "Rapback", target: Target, private: bool) -> None:
        self._rapback = rapback
        self._target = target
        self.private = private and isinstance(target, discord.Interaction)
        self.user_id: int | None = None
        self.guild_id: int | None
        if isinstance(target, Source):
            asker = Asker.of(target)
            self.user_id, self.guild_id = asker.user.id, asker.guild_id
        else:
            self.guild_id = target.guild.id if target.guild else None
        self._message: discord.Message | None = None
        self._shown = False
        self._news = ""
        self._painter: asyncio.Task[None] | None = None
        self._editing = asyncio.Lock()

    @property
    def permissions(self) -> discord.Permissions:
        """What the bot may do where the answer goes."""
        if self.guild_id is None:
            return discord.Permissions.text() | discord.Permissions(view_channel=True)
        if isinstance(self._target, discord.Interaction):
            return self._target.app_permissions
        channel: Any = getattr(self._target, "channel", self._target)
        return channel.permissions_for(channel.guild.me)

    async def ask(self, endpoint: Endpoint[Asked, Answered], request: Asked) -> Answered:
        """Ask the engine with the server's fields, showing the queue and the progress."""
        try:
            return await self._rapback.ask(self.guild_id, endpoint, request, self._on_progress)
        except (BadRequestError, ImpossibleError) as error:
            # The sentence may quote the user, and it is about to be posted for all to see.
            if self.private or (await self._rapback.screen(self.guild_id, str(error))).allowed:
                raise
            raise BadRequestError("I can't work with those words. Try others.") from None
        finally:
            await self._stop_painting()

    async def show(
        self,
        content: str | None = None,
        *,
        embed: discord.Embed | None = None,
        files: Sequence[discord.File] = (),
        view: discord.ui.View | None = None,
    ) -> discord.Message:
        """Put the result in the placeholder's place."""
        message = await self.edit(content=content, embed=embed, attachments=files, view=view)
        self._shown = True
        if isinstance(self._target, discord.Interaction):
            self._target.extras.pop(PLACEHOLDER, None)
        return message

    async def edit(self, **fields: Any) -> discord.Message:
        if self._message:
            return await self._message.edit(allowed_mentions=NO_PINGS, **fields)
        interaction: Any = self._target
        return await interaction.edit_original_response(allowed_mentions=NO_PINGS, **fields)

    async def _begin(self) -> None:
        target = self._target
        if isinstance(target, discord.Interaction):
            if not target.response.is_done():
                await target.response.defer(thinking=True, ephemeral=self.private)
            target.extras[PLACEHOLDER] = True
            return
        permissions = self.permissions
        if lacking := [name for name in _NEEDED if not getattr(permissions, name)]:
            names = " and ".join(name.replace("_", " ").title() for name in lacking)
            raise RefusedError(f"Ask an admin to give me the {names} permission here.")
        options: dict[str, Any] = {"allowed_mentions": NO_PINGS}
        if isinstance(target, discord.Message) and permissions.read_message_history:
            options["reference"] = target.to_reference(fail_if_not_exists=False)
        channel = target.channel if isinstance(target, discord.Message) else target
        self._message = await channel.send(progress_text(Progress()), **options)

    async def _end(self) -> None:
        if self._message and not self._shown:
            with suppress(discord.HTTPException):
                await self._message.delete()

    async def _on_progress(self, progress: Progress) -> None:
        self._news = progress_text(progress)
        if self._painter is None or self._painter.done():
            self._painter = asyncio.create_task(self._paint())

    async def _paint(self) -> None:
        painted = None
        while painted != self._news:
            painted = self._news
            async with self._editing:
                with suppress(discord.HTTPException):
                    await self.edit(content=painted)
            await asyncio.sleep(_SECONDS_BETWEEN_EDITS)

    async def _stop_painting(self) -> None:
        # An edit already on its way could otherwise land on top of the result.
        async with self._editing:
            if self._painter:
                self._painter.cancel()
                self._painter = None


@asynccontextmanager
async def replying(
    rapback: "Rapback", target: Target, *, private: bool = False, cooldown: bool = True
) -> AsyncIterator[Reply]:
    """Take the user's turn and put up a placeholder. Faults pass on, for `guarded` to answer."""
    reply = Reply(rapback, target, private)
    with ExitStack() as stack:
        if cooldown and reply.user_id:
            stack.enter_context(rapback.cooldown.turn(reply.user_id))
        await reply._begin()
        try:
            yield reply
        finally:
            await reply._end()
