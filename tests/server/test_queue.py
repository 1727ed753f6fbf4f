import asyncio

import pytest

from rapback.engine.schemas.errors import BusyError
from rapback.engine.server.queue import FairQueue


async def served(queue, names):
    order = []

    async def ask(name):
        async with queue.join(name[0], name.endswith("!"), lambda position: None) as turn:
            await turn.wait()
            order.append(name)
            await asyncio.sleep(0)

    await asyncio.gather(*map(ask, names))
    return order


async def test_tenants_take_turns_and_priority_goes_first():
    order = await served(FairQueue(16), ["a1", "a2", "a3", "b1", "b2", "c!"])
    assert order == ["a1", "c!", "b1", "a2", "b2", "a3"]


async def test_one_tenant_cannot_fill_the_queue():
    with pytest.raises(BusyError):
        await served(FairQueue(4), ["a1", "a2", "a3", "a4"])
    assert len(await served(FairQueue(4), ["a1", "a2", "a3", "b1", "b2"])) == 5
