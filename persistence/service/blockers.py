"""Finds the sessions that keep objects locked."""

import asyncio
from typing import NamedTuple
from uuid import UUID

from persistence.database import Connection

_LONG_S = 1.0
_SHOWN = 3
# Postgres shows the state and the age of another role's session only to pg_read_all_stats.
_HOLDERS = """
    select pid, virtualtransaction, usename, application_name, state, backend_xid::text,
           extract(epoch from now() - xact_start)::integer as age_s,
           bool_or(mode not in ('RowShareLock', 'RowExclusiveLock')) as has_table
    from pg_locks join pg_stat_activity using (pid)
    where relation = 'objects'::regclass and granted and datname = current_database()
      and mode not in ('AccessShareLock', 'ShareUpdateExclusiveLock')
    group by 1, 2, 3, 4, 5, 6, 7
"""


class Blocker(NamedTuple):
    pid: int
    user: str
    application: str
    state: str | None
    age_s: int | None
    has_table: bool
    objects: list[UUID]
    """The first few that it has locked. Those whose events wait come first."""
    events_wait: bool


async def find(connection: Connection) -> list[Blocker]:
    """The transactions that have objects locked, and still do a second later."""
    earlier = {row["virtualtransaction"] for row in await connection.fetch(_HOLDERS)}
    if not earlier:
        return []
    await asyncio.sleep(_LONG_S)
    rows = [
        row
        for row in await connection.fetch(_HOLDERS)
        if row["virtualtransaction"] in earlier and (row["backend_xid"] or row["has_table"])
    ]
    is_readable = not any(row["has_table"] for row in rows)
    found = []
    for row in rows:
        locked = await _locked_by(connection, row["backend_xid"]) if is_readable else {}
        session = row["pid"], row["usename"], row["application_name"], row["state"], row["age_s"]
        found.append(Blocker(*session, row["has_table"], list(locked), any(locked.values())))
    return found


async def _locked_by(connection: Connection, transaction_id: str) -> dict[UUID, bool]:
    rows = await connection.fetch(
        """
        select id, exists (select from waiting_events where entity_id = objects.id)
        from objects where xmax = $1::text::xid order by 2 desc, 1 limit $2
        """,
        transaction_id,
        _SHOWN,
    )
    return {row[0]: row[1] for row in rows}
