"""A host's care of the database: `backup`, `restore`, `forget` and `complaints`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rapback.cli.database import printable, with_database

if TYPE_CHECKING:
    from rapback.db.database import Database

app = typer.Typer()

User = Annotated[
    int | None, typer.Option(min=0, max=2**63 - 1, metavar="ID", help="0 for `rapback chat`.")
]
# Not 0: its totals include direct messages, whose verses would stay.
Server = Annotated[int | None, typer.Option(min=1, max=2**63 - 1, metavar="ID")]


@app.command()
def backup(file: Path) -> None:
    """Copy the database to a new file, even while the bot runs."""
    from rapback.db.backup import back_up

    print(f"Saved {with_database(lambda database: back_up(database, file)):,} rows to {file}.")


@app.command()
def restore(file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)]) -> None:
    """Fill an empty database, SQLite or PostgreSQL, from a backup."""
    from rapback.db.backup import restore

    print(f"Restored {with_database(lambda database: restore(database, file)):,} rows.")


@app.command()
def forget(
    user: User = None,
    server: Server = None,
    yes: Annotated[bool, typer.Option("--yes", help="Don't ask first.")] = False,
) -> None:
    """Erase all that is stored about one user or one server."""
    from rapback.db import privacy

    if (user is None) == (server is None):
        raise typer.BadParameter("Give either --user or --server.")
    if not yes:
        typer.confirm("This can't be undone. Erase it?", abort=True)
    if user is not None:
        with_database(lambda database: privacy.erase_user(database, user))
    elif server is not None:
        with_database(lambda database: privacy.erase_guild(database, server))
    print("Erased.")


@app.command()
def complaints(limit: Annotated[int, typer.Option(min=1, max=10**6)] = 50) -> None:
    """List the verses that people have reported, newest first."""
    from sqlalchemy import select

    from rapback.db.tables.privacy import Complaint
    from rapback.db.tables.verses import StoredVerse

    async def work(database: "Database") -> None:
        async with database.session() as session:
            result = await session.execute(
                select(Complaint, StoredVerse.answer)
                .outerjoin(StoredVerse, StoredVerse.id == Complaint.message_id)
                .order_by(Complaint.created_at.desc())
                .limit(limit)
            )
            rows = result.all()
        for complaint, answer in rows:
            print(f"{complaint.created_at:%Y-%m-%d %H:%M} UTC  {complaint.link}")
            print(f"  Reason: {printable(complaint.reason) or 'none given'}")
            for line in (answer or {}).get("text", "").splitlines():
                print(f"  | {printable(line)}")
        if not rows:
            print("Nothing has been reported.")

    with_database(work)
