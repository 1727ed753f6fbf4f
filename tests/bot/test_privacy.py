import json
from datetime import timedelta

import discord
from kit.ratings import apply, rated
from sqlalchemy import update

from rapback.bot.feature import Feature
from rapback.db.base import now
from rapback.db.tables.privacy import Complaint, Departure
from rapback.db.tables.ratings import Reaction, Tally, Verdict
from rapback.db.tables.verses import StoredVerse


async def test_mydata_shows_exports_and_erases_for_good(database_url, club):
    mine, theirs = await club.rap(about="my secret"), await club.rap(club.bob, about="bob's own")
    await club.alice.react(theirs, "👎")
    await club.bob.react(mine, "🔥")

    shown = (await club.alice.slash(club.channel, "mydata")).response
    assert shown.ephemeral
    assert "verdicts that you gave: 1" in shown.content
    exported = (await club.alice.click(shown, label="Export")).response
    text = json.dumps(json.loads(await exported.attachments[0].read()))
    assert exported.ephemeral
    assert "my secret" in text
    assert "bob's own" not in text

    await club.alice.click(shown, label="Erase")
    assert "block on you stays" in shown.content
    assert len(await club.rows(Verdict)) == 2
    await club.alice.click(shown, label="Yes, erase it all")
    # Her reaction is still on Discord, where the restart reads it again.
    await club.restart()
    assert "nothing" in (await club.alice.slash(club.channel, "mydata")).response.content
    assert [verdict.user_id for verdict in await club.rows(Verdict)] == [club.bob.id]
    assert [(tally.fire, tally.nonsense) for tally in await club.rows(Tally)] == [(1, 0)]
    assert "my secret" not in str([verse.request for verse in await club.rows(StoredVerse)])

    await club.alice.react(theirs, "🔥")
    await club.restart()
    assert [r.emoji for r in await club.rows(Reaction) if r.user_id == club.alice.id] == ["🔥"]


async def test_a_servers_data_goes_thirty_days_after_the_bot(database_url, club):
    database, sweep = club.rapback.database, club.env.bot.get_cog("rapback.Retention").sweep
    await apply(database, *rated(1, "🔥", guild_id=7), *rated(2, "🔥", guild_id=club.guild.id))

    async def servers_after(days):
        async with database.session() as session:
            await session.execute(update(Departure).values(left_at=now() - timedelta(days=days)))
        await sweep()
        return {
            r.guild_id for t in (StoredVerse, Reaction, Verdict, Tally) for r in await club.rows(t)
        }

    await sweep()
    assert await servers_after(29) == {7, club.guild.id}
    assert await servers_after(31) == {club.guild.id}
    assert await club.rows(Departure) == []


async def test_a_deleted_channel_takes_its_verses_words_along(database_url, club):
    allowed = {club.guild.default_role: discord.PermissionOverwrite(manage_channels=True)}
    doomed = club.guild.create_text_channel("doomed", overwrites=allowed)
    await club.alice.slash(doomed, "rap", about="my secret")
    await club.rap(about="pizza")
    await club.env.bot.get_channel(doomed.id).delete()
    await club.env.settle()
    assert {verse.request.get("topic") for verse in await club.rows(StoredVerse)} == {None, "pizza"}


async def test_a_report_reaches_the_moderators_once(club):
    desk = club.guild.create_text_channel("desk")

    class Desk(Feature):
        async def report_channel(self, guild_id):
            return desk.id

    club.rapback.features.append(Desk(club.rapback))
    verse = await club.rap()
    for expected in ("moderators", "already"):
        form = await club.bob.context_menu(club.channel, "Report verse", verse)
        assert expected in (await club.bob.submit_modal(form, {"reason": "rude"})).response.content
    [notice] = desk.history()
    assert notice.content.endswith(f"/{verse.id}\n> rude")
    assert [(c.message_id, c.reason) for c in await club.rows(Complaint)] == [(verse.id, "rude")]
