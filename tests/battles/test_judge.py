from random import Random

import pytest
from judge_cheats import CHEATS, UNTUNED, Kit
from kit.battles import GOOD

from rapback.engine.client import EngineClient
from rapback.engine.judging.judge import judge
from rapback.engine.schemas.judgements import JUDGEMENTS, Exchange, JudgementRequest

PLAIN = "I took my dog for a walk in the park\nWe didn't get home until it was dark"
HINDI = "tu mere saamne kuch bhi nahi bol paata hai\nmera naam sun kar tu ghar bhaag jaata hai"


def judged(first, second, **fields):
    return judge(JudgementRequest(first=first, second=second, **fields))


def marks(card):
    return {mark.criterion: mark for mark in card.marks}


@pytest.fixture(scope="module")
def kit():
    return Kit("en", [verse.splitlines() for verse in GOOD] * 4, Random())


@pytest.mark.parametrize("name", CHEATS | UNTUNED)
def test_a_cheat_loses_to_a_plain_couplet(kit, name):
    honest = judged(GOOD[0], PLAIN).second.total
    kit.random.seed(name)
    for spare in GOOD[1:]:
        lines = (CHEATS | UNTUNED)[name](kit, GOOD[0].splitlines(), spare.splitlines())
        assert judged(GOOD[0], "\n".join(lines)).second.total < honest, lines


@pytest.mark.parametrize(
    ("verse", "fault"),
    [
        ("asdf jkjk qwer sdfg\nzxcv hjkl wert dfgh", "isn't made of words"),
        ("light night fight right sight\nbright tight might white kite", "list of rhymes"),
        (GOOD[0].upper(), "repeats what was said"),
        ("🔥 <@1> https://example.com", "no words"),
    ],
)
def test_the_scorecard_names_the_fault(verse, fault):
    card = judged(GOOD[0], verse).second
    assert card.total == 0
    assert fault in card.faults[0]


async def test_the_scorecard_points_at_the_words(engine_url):
    reply = "You say you will win, but your odds are thin\nI'm throwing your plan in the bin"
    async with EngineClient(engine_url) as client:
        judgement = await client.ask(JUDGEMENTS, JudgementRequest(first=GOOD[0], second=reply))
    earned = marks(judgement.second)
    assert earned["rhyme"].evidence == ["thin / bin"]
    assert "win" in earned["multis"].evidence[0]
    assert earned["answer"].evidence == ["takes up win, plan", "rhymes back begin / thin"]
    assert judgement.winner == "second"
    assert "answer" in judgement.reason


def test_a_reworded_copy_loses_to_a_plain_couplet():
    copy = "I got here today with a scheme to win\nSo move to the back and watch me begin"
    assert judged(GOOD[0], copy).second.total < judged(GOOD[0], PLAIN).second.total / 2


@pytest.mark.parametrize(
    "couplet",
    [
        "I like pizza and I like cheese\nCan I have another slice please",
        "Lyrical assassin, razor sharp tongue\nFire in my belly, smoke in my lung",
        "ur rhymes r so bad they put me to sleep\nmy grandma raps harder and she counts sheep",
    ],
)
def test_an_honest_couplet_in_any_style_keeps_most_of_its_sense(couplet):
    assert marks(judged("", couplet).second)["sense"].points >= 13


def test_neither_seat_has_an_edge():
    one, other = judged(PLAIN, GOOD[2]), judged(GOOD[2], PLAIN)
    assert (one.first, one.second) == (other.second, other.first)


def test_a_verse_from_an_earlier_round_earns_nothing():
    rounds = [Exchange(first=PLAIN, second=GOOD[0])]
    judgement = judged(PLAIN, GOOD[0], rounds=rounds)
    assert (judgement.first.total, judgement.second.total, judgement.winner) == (0, 0, None)


def test_length_alone_wins_nothing():
    parts = [judged("", verse).second.total for verse in (PLAIN, *GOOD[1:])]
    assert judged("", "\n".join([PLAIN, *GOOD[1:]])).second.total <= max(parts)


@pytest.mark.parametrize(
    "typed",
    [
        PLAIN.replace("\n", " / "),
        PLAIN.replace("\n", ", "),
        "<@12> **" + PLAIN.replace("\n", "**\r\n\r\n> ").replace("'", "’") + " lol 😂",
    ],
)
def test_how_it_was_typed_changes_nothing(typed):
    assert judged("", typed).second == judged("", PLAIN).second


def test_hindi_is_judged_as_hindi():
    judgement = judged("deewana parwana mastana zamana\nfasana tarana bahana nishana", HINDI)
    assert (judgement.winner, judgement.second.language) == ("second", "hi")
    assert judgement.first.total < 10
    assert marks(judgement.second)["rhyme"].evidence == ["paata hai / jaata hai"]
