"""Names for people that only this database's key can link to an account."""

import hmac
from collections.abc import Callable

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from rapback.db.tables.privacy import Installation


async def pseudonyms(session: AsyncSession) -> Callable[[int], str]:
    secret = (await session.execute(select(Installation.secret))).scalar_one().encode()
    # The letter keeps a spreadsheet from reading the digits as a number.
    return lambda user_id: "r" + hmac.digest(secret, str(user_id).encode(), "sha256").hex()[:16]
