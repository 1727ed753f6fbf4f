from datetime import timedelta

import discord
from kit.fixtures import open_club
from kit.ratings import apply, posted, rated
from sqlalchemy import update

from rapback.db.base import now
from rapback.db.tables.privacy import Departure
from rapback.db.tables.ratings import Reaction, Verdict
from rapback.db.tables.verses import StoredVerse


async def labels(club):
    return {verdict.user_id: verdict.label for verdict in await club.rows(Verdict)}


async def test_adds_removals_and_clears(database_url, club):
    verse = await club.rap()
    for member, emoji in [
        (club.alice, "👍🏿"),
        (club.bob, "🔥"),
        (club.bob, "👎"),
        (club.carol, "🍕"),
    ]:
        await member.react(verse, emoji)
    assert await labels(club) == {club.alice.id: "sense", club.bob.id: "nonsense"}
    await club.bob.unreact(verse, "👎")
    assert await labels(club) == {club.alice.id: "sense", club.bob.id: "fire"}

    club.env.backend.clear_reaction(club.channel.id, verse.id, "🔥")
    await club.env.settle()
    assert await labels(club) == {club.alice.id: "sense"}
    club.env.backend.clear_reactions(club.channel.id, verse.id)
    await club.env.settle()
    assert await labels(club) == {}


async def test_downtime_is_made_up_from_discord(club):
    kept, deleted = await club.rap(), await club.rap()
    await club.alice.react(kept, "🔥")

    async def meanwhile():
        await club.alice.unreact(kept, "🔥")
        await club.bob.react(kept, "👍")
        club.env.backend.delete_message(club.channel.id, deleted.id)

    await club.restart(meanwhile)
    assert await labels(club) == {club.bob.id: "sense"}
    assert {v.id: v.withdrawn for v in await club.rows(StoredVerse)} == {
        kept.id: False,
        deleted.id: True,
    }


async def test_a_long_downtime_is_made_up_too(club):
    verse = await club.rap()
    await club.rapback.journal.flush()
    async with club.rapback.database.session() as session:
        await session.execute(update(StoredVerse).values(active_at=now() - timedelta(days=10)))
    await club.restart(lambda: club.bob.react(verse, "🔥"))
    assert await labels(club) == {club.bob.id: "fire"}


async def test_a_host_on_shard_zero_serves_only_that_shard(club, monkeypatch):
    monkeypatch.setattr(club.env.bot, "shard_id", 0)
    monkeypatch.setattr(club.env.bot, "shard_count", 2)
    assert [club.rapback.serves(shard << 22 | 1) for shard in range(2)] == [True, False]


async def test_a_shard_leaves_other_shards_servers_alone(club_settings, monkeypatch):
    monkeypatch.setenv("RAPBACK_SHARD_COUNT", "3")
    monkeypatch.setenv("RAPBACK_SHARD_IDS", "0, 2")
    async with open_club() as club:
        assert (await club.rap()).embeds
        servers = [shard << 22 | 1 for shard in range(3)]
        await apply(club.rapback.database, *(posted(each, each) for each in servers))
        await club.env.bot.get_cog("rapback.Retention").sweep()
        assert {each.guild_id for each in await club.rows(Departure)} == {servers[0], servers[2]}


async def test_a_message_that_cannot_be_read_keeps_its_ratings(club):
    await club.alice.react(await club.rap(), "🔥")
    club.env.inject_error("GET", "/channels/*/messages/*", status=403, code=50001)
    await club.restart()
    assert await labels(club) == {club.alice.id: "fire"}
    assert not (await club.rows(StoredVerse))[0].withdrawn


async def test_a_deleted_verse_loses_its_words_and_keeps_its_verdicts(club):
    verse = await club.rap(about="pizza")
    await club.bob.react(verse, "🔥")
    role = club.guild.create_role("mod", permissions=discord.Permissions(manage_messages=True))
    await club.member("mod", roles=[role]).delete(verse)
    [stored] = await club.rows(StoredVerse)
    assert (stored.request, stored.answer, stored.fire) == ({}, {}, 1)
    assert not (await club.bob.slash(club.channel, "top")).response.embeds[0].fields


async def test_other_bots_are_not_raters(club):
    robot = club.guild.add_member(club.env.create_user("robot", bot=True))
    await robot.react(await club.rap(), "🔥")
    assert await club.rows(Reaction) == []
    await club.restart()
    assert await club.rows(Reaction) == []


async def test_stats_and_top_show_only_this_server(database_url, club):
    async def shown(command):
        return (await club.alice.slash(club.channel, command)).response

    here, database = club.guild.id, club.rapback.database
    await apply(database, *(c for n in range(1, 13) for c in rated(n, "🔥" * 9, voice="foreign")))
    assert "Too little data" in (await shown("stats")).embeds[0].description

    splits = ["🔥", "🔥🔥🔥🔥🔥👍", *["👍👍👍👎"] * 5, *["👎👎👎👎"] * 5]
    changes = [c for n, split in enumerate(splits, 21) for c in rated(n, split, here)]
    for change in changes:
        if change.type == "posted":
            change.channel_id = club.channel.id
    await apply(database, *changes)
    stats = await shown("stats")
    assert stats.embeds[0].description.startswith("**47% (")  # 22 of 47 verdicts.
    assert "foreign" not in str(stats.embeds[0].to_dict())
    assert (await stats.attachments[0].read()).startswith(b"\x89PNG")
    best = (await shown("top")).embeds[0].fields
    assert [field.name for field in best[:2]] == ["1. 🔥 5 👍 1 👎 0", "2. 🔥 1 👍 0 👎 0"]


async def test_top_keeps_a_closed_channels_verse_from_outsiders(club):
    closed = club.guild.create_text_channel(
        "staff",
        overwrites={
            club.guild.default_role: discord.PermissionOverwrite(view_channel=False),
            club.alice: discord.PermissionOverwrite(view_channel=True),
        },
    )
    await club.alice.click((await club.alice.slash(closed, "rap")).response, label="Fire")
    insider = (await club.alice.slash(club.channel, "top")).response
    assert insider.ephemeral
    assert insider.embeds[0].fields
    assert not (await club.bob.slash(club.channel, "top")).response.embeds[0].fields


async def test_the_blind_study_hides_voices_and_fills_panels(club, scripted):
    scripted.voices = [scripted.voice("warm"), scripted.voice("cold")]
    for member in (club.alice, club.bob, club.carol, club.member("dave"), club.member("erin")):
        dealt = (await member.slash(club.channel, "rate")).response
        for label in ("Fire", "Makes sense"):
            assert dealt.ephemeral
            assert not any(name in str(dealt.embeds[0].to_dict()) for name in ("warm", "cold"))
            dealt = (await member.click(dealt, label=label)).response

    stored = await club.rows(StoredVerse)
    full = [verse for verse in stored if verse.fire + verse.sense == 4]
    assert sorted(verse.voice for verse in full) == ["cold", "warm"]
    assert full[0].request["topic"] == full[1].request["topic"]
    assert max(verse.fire + verse.sense for verse in stored) == 4
    assert not (await club.bob.slash(club.channel, "top")).response.embeds[0].fields


async def test_a_server_gets_more_of_the_voice_that_it_likes(club, scripted):
    scripted.voices = [
        scripted.voice("warm", featured=True, styles=["plain", "odd"], featured_styles=["plain"]),
        scripted.voice("cold", featured=True),
        scripted.voice("rough"),
    ]
    liked = rated(1, "🔥" * 20, club.guild.id, voice="warm", style="Plain")
    await apply(club.rapback.database, *liked, *rated(2, "👎" * 20, club.guild.id, voice="cold"))
    club.env.bot.get_cog("rapback.Taste").rng.seed(0)
    for _ in range(4):
        await club.rap()
    await club.rap(voice="rough")
    asked = [(body["voice"], body.get("style")) for _, body in scripted.requests]
    assert asked == [("warm", "plain")] * 4 + [("rough", None)]
