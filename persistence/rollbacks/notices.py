"""The concerns that tell a person of a rollback, or that this database is a clone."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from domain.outcomes import ErrorCode
from domain.state import State
from persistence.database import Connection, columns
from persistence.events.concerns import CLONE, DISAGREES, ROLLBACK
from persistence.rollbacks.lineage import Destination
from persistence.rollbacks.repairs import Repair

_FLATS_NAMED = 10


async def raise_rollback(connection: Connection, since: datetime, until: datetime) -> int:
    """Gives the concern's id."""
    detail = (
        f"Postgres has gone back in time. What was written between {since:%F %T} and "
        f"{until:%F %T} UTC may be lost. The CRM's events, hides of free flats and sales come back "
        "by themselves. Prices, labels, new flats, moves, archivings, hides of held or hidden "
        "flats, and tokens or webhooks that were made or revoked do not. Do those again."
    )
    return await _add(connection, ROLLBACK, detail)


async def note_repaired(connection: Connection, repair: Repair) -> None:
    """Add to the rollback's concern that the repair is done, and which flats it left off sale."""
    doubted = await connection.fetch(
        """
        select distinct entity_id from dead_letters
        where error_code = $1 and closed_at is null and created_at >= $2 order by 1
        """,
        *(ErrorCode.DOUBTED, repair.began_at),
    )
    disagreeing = await connection.fetch(
        "select object_id from concerns where kind = $1 and closed_at is null order by 1", DISAGREES
    )
    text = f" The repair was done at {repair.done_at:%F %T} UTC."
    if doubted:
        text += f" Doubted, each with a dead letter: {_listed(doubted)}."
    if disagreeing:
        text += f" Not as they were before, each with a concern: {_listed(disagreeing)}."
    query = "update concerns set detail = detail || $2 where id = $1"
    await connection.execute(query, repair.concern_id, text)


async def raise_disagreements(
    connection: Connection, flats: Sequence[tuple[UUID, State, State]]
) -> None:
    """Each flat comes with its last word and its state. Call it after their steps are stored."""
    if flats:
        await connection.execute(
            """
            insert into concerns (kind, object_id, detail, raised_at)
            select $1, object_id, detail, clock_timestamp()
            from unnest($2::uuid[], $3::text[]) as new (object_id, detail)
            where not exists (
                select from concerns
                where concerns.object_id = new.object_id and kind = $1 and closed_at is null
            )
            """,
            DISAGREES,
            *columns(
                (flat, f"It was {_shown(was)} before the rollback, and is {_shown(now)} now.")
                for flat, was, now in flats
            ),
        )


async def close_outdated(connection: Connection) -> None:
    """A flat that has changed its status since no longer depends on what it was before."""
    await connection.execute(
        """
        update concerns set closed_at = now(), resolution = 'its status has changed'
        where kind = $1 and closed_at is null and exists (
            select from history
            where entity_id = object_id and recorded_at > raised_at and from_status <> to_status
        )
        """,
        DISAGREES,
    )


async def raise_clone(connection: Connection, was: Destination, now: Destination) -> None:
    detail = (
        f"This database published to {_named(was)}, and was started against {_named(now)}. So it "
        "is taken for a copy, and its webhooks are paused. If it is a copy, remove them. If it is "
        "the original, and Kafka has moved, resume them."
    )
    await _add(connection, CLONE, detail)


def _listed(rows: Sequence[Any]) -> str:
    named = ", ".join(str(row[0]) for row in rows[:_FLATS_NAMED])
    return named + (f" and {len(rows) - _FLATS_NAMED:,} more" if rows[_FLATS_NAMED:] else "")


def _shown(state: State) -> str:
    return f"{state.status} by deal {state.hold_deal_id}" if state.hold_deal_id else state.status


def _named(destination: Destination) -> str:
    cluster = destination.cluster_id
    return f"{destination.topic} in the Kafka cluster {cluster or 'that it had before'}"


async def _add(connection: Connection, kind: str, detail: str) -> int:
    query = "insert into concerns (kind, detail) values ($1, $2) returning id"
    return int(await connection.fetchval(query, kind, detail))
