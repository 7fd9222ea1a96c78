"""The `reconciliations` table: when the objects were compared with the CRM, and the result."""

from datetime import datetime
from typing import NamedTuple

from persistence.database import Connection

_KEPT = 1000


class Reconciled(NamedTuple):
    finished_at: datetime
    as_of: datetime
    remaining: int
    """The differences that it found and did not repair."""


async def add(
    connection: Connection,
    as_of: datetime,
    author: str,
    *,
    compared: int,
    repaired: int,
    remaining: int,
) -> None:
    await connection.execute(
        """
        with added as (
            insert into reconciliations (as_of, author, compared, repaired, remaining)
            values ($1, $2, $3, $4, $5) returning id
        )
        delete from reconciliations where id <= (select id from added) - $6
        """,
        *(as_of, author, compared, repaired, remaining, _KEPT),
    )


async def last(connection: Connection) -> Reconciled | None:
    row = await connection.fetchrow(
        "select finished_at, as_of, remaining from reconciliations order by id desc limit 1"
    )
    return Reconciled(*row) if row else None
