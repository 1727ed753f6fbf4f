"""Playing matches through the bot, as people do."""

GOOD = [
    "I came here tonight with a plan to win\nSo step to the side and let me begin",
    "You talk about winning, but look at the score\nI left all your punchlines on the floor",
    "My coffee is cold and my toast has been burned\nBut I'm still the best, it's a title I earned",
    "The bus never came, so I walked in the rain\nAnd I still arrived here ahead of your train",
]
WEAK = "cat hat bat mat rat sat\nfat pat flat chat that splat"


def labels(message):
    return [button.label for row in message.components for button in row.children]


def offering(channel, label):
    """Give the newest message that has this button."""
    return next((m for m in reversed(channel.history()) if label in labels(m)), None)


def text_of(message):
    parts = [message.content]
    for embed in message.embeds:
        parts += [embed.title, embed.description, *(field.value for field in embed.fields)]
    return "\n".join(filter(None, parts))


def transcript(channel):
    return "\n".join(map(text_of, channel.history()))


async def press(member, channel, label):
    return await member.click(offering(channel, label), label=label)


async def drop(member, channel, bars):
    """Send a verse by the form."""
    return await member.submit_modal(await press(member, channel, "Drop your bars"), {"bars": bars})


async def mention(club, member, channel, text):
    return await member.send(channel, f"<@{club.env.bot.user.id}> {text}")


async def begin(club, first, second, channel=None, **options):
    """Challenge and accept, and give the place where the match is played."""
    channel = channel or club.channel
    await first.slash(channel, "battle", opponent=second, **options)
    await press(second, channel, "Accept")
    return (channel.threads or [channel])[-1]
