"""What an operator has stopped, in every copy of the service and across restarts."""

from datetime import datetime
from enum import StrEnum

from domain.edits import Author
from domain.wire.envelope import Wire
from persistence.database import Connection


class Brake(StrEnum):
    """Each is a table that has a row while the brake is on."""

    SWEEP = "sweep_pause"
    READING = "reading_pause"
    """It stops the sweep too."""


class Pause(Wire):
    paused_at: datetime
    author: str
    login: str | None
    reason: str


async def current(connection: Connection, brake: Brake) -> Pause | None:
    row = await connection.fetchrow(f"select paused_at, author, login, reason from {brake}")
    return Pause(*row) if row else None


async def begin(connection: Connection, brake: Brake, author: Author, reason: str) -> bool:
    """False if it is on already: that pause stands."""
    done = await connection.execute(
        f"insert into {brake} (author, login, reason) values ($1, $2, $3) on conflict do nothing",
        *(author.name, author.login, reason),
    )
    return done == "INSERT 0 1"


async def end(connection: Connection, brake: Brake) -> bool:
    """False if it was not on."""
    return await connection.execute(f"delete from {brake}") == "DELETE 1"
