import discord
import pytest
from kit.fixtures import *  # noqa: F403


def _member_with(club, name, **permissions):
    role = club.guild.create_role(name, permissions=discord.Permissions(**permissions))
    return club.member(name, roles=[role])


@pytest.fixture
def admin(club):
    return _member_with(club, "admin", manage_guild=True)


@pytest.fixture
def moderator(club):
    return _member_with(club, "moderator", manage_messages=True)


@pytest.fixture
def run(club):
    """Gives the bot's answer to a slash command."""

    async def slash(member, name, where=None, **options):
        return (await member.slash(where or club.channel, name, **options)).response

    return slash
