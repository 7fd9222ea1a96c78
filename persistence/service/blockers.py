"""Finds the sessions whose locks hold the service up, and passes over those that only wait."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple
from uuid import UUID

from persistence.database import LOCKED, Connection

_LOOKS, _BETWEEN_LOOKS_S = 5, 0.2
_SHOWN = 3
_PREPARED = 0
"""The pid that Postgres gives for any prepared transaction."""
_OURS = "chessboard "

# Postgres shows the state and the age of another role's session only to pg_read_all_stats.
_TRANSACTIONS = f"""
    with ours as (select name, to_regclass(name) as relation from unnest($1::text[]) as name),
    locks as (
        select virtualtransaction, coalesce(pid, {_PREPARED}) as pid, mode, granted, name,
               case when mode = 'ExclusiveLock' and granted then transactionid::text end as xid
        from pg_locks left join ours using (relation)
        where mode <> 'SIReadLock' and (database is null or database = (
            select oid from pg_database where datname = current_database()
        ))
    ),
    transactions as (
        select virtualtransaction, pid, bool_or(not granted) as waits,
               bool_or(name is not null) as uses_ours,
               array_remove(array_agg(distinct xid), null) as xids,
               array_remove(array_agg(distinct case
                   when granted and mode in ('RowShareLock', 'RowExclusiveLock') then name
               end), null) as rows_of,
               array_remove(array_agg(distinct case
                   when granted and mode !~ '^(Row|AccessShare|ShareUpdate)' then name
               end), null) as tables
        from locks group by 1, 2
    )
    select virtualtransaction, pid, quote_literal(gid), coalesce(usename, owner),
           coalesce(application_name, ''), state,
           extract(epoch from now() - coalesce(xact_start, prepared))::integer,
           uses_ours, xids, rows_of, tables,
           case when waits then pg_blocking_pids(pid) else '{{}}' end
    from transactions left join pg_stat_activity using (pid)
    left join pg_prepared_xacts on transaction::text = any(xids)
    where coalesce(datname, database) = current_database() and pid <> pg_backend_pid()
"""


class Transaction(NamedTuple):
    pid: int
    prepared_as: str | None
    """Quoted for SQL. A prepared transaction has no session."""
    user: str | None
    application: str
    state: str | None
    age_s: int | None
    uses_our_tables: bool
    xids: list[str]
    """Its own id and its subtransactions'. It has none until it writes or locks a row."""
    rows_of: list[str]
    """Our tables in which it may have locked rows."""
    tables: list[str]
    """Our tables that it has locked whole."""
    waits_for: list[int]

    @property
    def is_ours(self) -> bool:
        return self.application.startswith(_OURS)

    @property
    def matters(self) -> bool:
        return self.is_ours or self.uses_our_tables


class Blocker(NamedTuple):
    transaction: Transaction
    behind: list[Transaction]
    """Those that wait for it, directly or behind each other."""
    objects: list[UUID]
    """The first few that it has locked. Those whose events wait come first."""
    events_wait: bool


async def find(connection: Connection, tables: Sequence[str]) -> list[Blocker]:
    """The transactions that block for a second on end. Those with the longest queue come first.

    The service waits for a lock only briefly each time, so its waits are looked for several times.
    """
    looks = [await _look(connection, tables)]
    if not any(_has_locked(each) or each.waits_for for each in looks[0].values()):
        return []
    for _ in range(_LOOKS):
        await asyncio.sleep(_BETWEEN_LOOKS_S)
        looks.append(await _look(connection, tables))
    queues = _queues(looks)
    found = []
    for key, each in looks[-1].items():
        only_waits = any(look[key].waits_for for look in looks if key in look)
        is_a_stranger = each.pid == _PREPARED and not each.uses_our_tables
        behind = [] if is_a_stranger else list(queues[each.pid].values())
        if key in looks[0] and not only_waits and (behind or _has_locked(each)):
            locked = await _objects_locked_by(connection, each)
            found.append(Blocker(each, behind, list(locked), any(locked.values())))
    return sorted(found, key=lambda blocker: -len(blocker.behind))


async def _look(connection: Connection, tables: Sequence[str]) -> dict[str, Transaction]:
    rows = await connection.fetch(_TRANSACTIONS, tables)
    return {row[0]: Transaction(*row[1:]) for row in rows}


def _has_locked(transaction: Transaction) -> bool:
    return bool(transaction.tables or (transaction.rows_of and transaction.xids))


def _queues(looks: Sequence[Mapping[str, Transaction]]) -> defaultdict[int, dict[int, Transaction]]:
    """For each pid, all that were seen behind it, by their own pids."""
    queues: defaultdict[int, dict[int, Transaction]] = defaultdict(dict)
    for look in looks:
        waits_for = {each.pid: each.waits_for for each in look.values()}
        for waiter in (each for each in look.values() if each.matters):
            ahead, seen = list(waiter.waits_for), set()
            while ahead:
                if (pid := ahead.pop()) not in seen:
                    seen.add(pid)
                    queues[pid][waiter.pid] = waiter
                    ahead += waits_for.get(pid, [])
    return queues


async def _objects_locked_by(connection: Connection, transaction: Transaction) -> dict[UUID, bool]:
    """Each with whether its events wait. Nothing if a table's lock keeps us from reading."""
    if "objects" in transaction.rows_of:
        with suppress(*LOCKED):
            rows = await connection.fetch(
                """
                select id, exists (select from waiting_events where entity_id = objects.id)
                from objects where xmax::text = any($1) order by 2 desc, 1 limit $2
                """,
                transaction.xids,
                _SHOWN,
            )
            return {row[0]: row[1] for row in rows}
    return {}
