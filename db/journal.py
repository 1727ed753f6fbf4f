"""Changes wait in a local file until the database has them, through outages and crashes."""

import asyncio
import hashlib
import logging
import sqlite3
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter

from rapback.db import ledger
from rapback.db.changes import Change
from rapback.db.database import Database, DatabaseDownError, create_private

log = logging.getLogger(__name__)


class Journal:
    def __init__(self, database: Database, folder: Path, writer: str) -> None:
        """Processes that share a folder and a database each give another `writer`."""
        self._database = database
        self._changes: TypeAdapter[Change] = TypeAdapter(Change)
        self._flushing = asyncio.Lock()
        self._task: asyncio.Task[None] | None = None
        self._stalled = False
        name = hashlib.sha256(f"{database.url} {writer}".encode()).hexdigest()[:12]
        path = folder / f"journal-{name}.sqlite3"
        create_private(path)
        self._file = sqlite3.connect(path, isolation_level=None)
        # NORMAL survives a killed process without waiting for the disk at each write.
        self._file.executescript(
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON;"
            "CREATE TABLE IF NOT EXISTS changes (id INTEGER PRIMARY KEY AUTOINCREMENT, body TEXT)"
        )

    def record(self, change: Change) -> None:
        """Keep a change, and send it on soon. It never waits for the database."""
        self._file.execute("INSERT INTO changes (body) VALUES (?)", [change.model_dump_json()])
        if not self._stalled:
            self.resume()

    def resume(self) -> asyncio.Task[None]:
        """Start sending what waits. Call it now and then, to find that an outage has ended."""
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._send())
        return self._task

    async def flush(self) -> None:
        """Return once the database has all that was recorded so far, or raise."""
        last = self._last()
        while last:
            async with self._flushing:
                rows = self._file.execute(
                    "SELECT id, body FROM changes WHERE id <= ? ORDER BY id LIMIT ?",
                    [last, ledger.BATCH],
                ).fetchall()
                if not rows:
                    return
                async with self._database.session() as session:
                    await ledger.apply(session, [self._changes.validate_json(b) for _, b in rows])
                self._file.execute("DELETE FROM changes WHERE id <= ?", [rows[-1][0]])

    def scrub(self) -> None:
        """Drop the copies of sent changes that linger in the write-ahead log."""
        self._file.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    async def drain(self) -> None:
        """Send what waits if the database will take it soon, and otherwise keep it for later."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self.resume(), 10)

    async def close(self) -> None:
        await self.drain()
        self._file.close()

    def _last(self) -> int | None:
        return self._file.execute("SELECT max(id) FROM changes").fetchone()[0]

    async def _send(self) -> None:
        try:
            while self._last():
                await self.flush()
        except Exception as error:
            if not self._stalled:
                log.warning(
                    "The database takes no writes. Ratings wait in the journal until it does.",
                    exc_info=not isinstance(error, DatabaseDownError),
                )
            self._stalled = True
        else:
            if self._stalled:
                log.info("The database has caught up with the journal.")
            self._stalled = False
