"""The concerns that tell a person of a rollback, or that this database is a clone."""

from datetime import datetime

from persistence.database import Connection
from persistence.rollbacks.lineage import Destination

ROLLBACK, CLONE = "rollback", "clone"


async def raise_rollback(connection: Connection, since: datetime, until: datetime) -> int:
    """Gives the concern's id."""
    detail = (
        f"Postgres has gone back in time. What was written between {since:%F %T} and "
        f"{until:%F %T} UTC may be lost. The CRM's events, hides of free flats and sales come back "
        "by themselves. Prices, labels, new flats, moves, archivings, hides of held or hidden "
        "flats, and tokens or webhooks that were made or revoked do not. Do those again."
    )
    return await _add(connection, ROLLBACK, detail)


async def note_repaired(connection: Connection, concern_id: int, at: datetime) -> None:
    await connection.execute(
        "update concerns set detail = detail || $2 where id = $1",
        *(concern_id, f" The repair was done at {at:%F %T} UTC."),
    )


async def raise_clone(connection: Connection, was: Destination, now: Destination) -> None:
    detail = (
        f"This database published to {_named(was)}, and was started against {_named(now)}. So it "
        "is taken for a copy, and its webhooks are paused. If it is a copy, remove them. If it is "
        "the original, and Kafka has moved, resume them."
    )
    await _add(connection, CLONE, detail)


def _named(destination: Destination) -> str:
    cluster = destination.cluster_id
    return f"{destination.topic} in the Kafka cluster {cluster or 'that it had before'}"


async def _add(connection: Connection, kind: str, detail: str) -> int:
    query = "insert into concerns (kind, detail) values ($1, $2) returning id"
    return int(await connection.fetchval(query, kind, detail))
