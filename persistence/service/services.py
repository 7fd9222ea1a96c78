"""The `services` table: what each running copy of the service says about itself."""

from datetime import timedelta
from uuid import UUID

import msgspec

from domain.wire.envelope import Wire
from persistence.database import Connection

_GONE_AFTER = timedelta(seconds=6)


class ActorDescription(Wire):
    name: str
    label: str
    state: str
    pid: int | None
    node: str | None
    actor_id: str | None = None
    """Ray's, which a restart keeps."""


class Description(Wire):
    id: UUID
    url: str
    dashboard_url: str | None
    ready: bool
    shards: int
    consumers: list[str]
    actors: list[ActorDescription]
    barrier_age_s: dict[str, float]
    lag: dict[str, int] = msgspec.field(default_factory=dict)
    """By consumer, as is the barrier's age."""


async def announce(connection: Connection, description: Description) -> None:
    await connection.execute(
        """
        insert into services (id, seen_at, description) values ($1, now(), $2)
        on conflict (id) do update set seen_at = now(), description = excluded.description
        """,
        description.id,
        msgspec.json.encode(description).decode(),
    )


async def withdraw(connection: Connection, service_id: UUID) -> None:
    await connection.execute("delete from services where id = $1", service_id)


async def running(connection: Connection) -> list[Description]:
    """Oldest first."""
    rows = await connection.fetch(
        "select description from services where seen_at > now() - $1::interval order by id",
        _GONE_AFTER,
    )
    return [msgspec.json.decode(row[0], type=Description) for row in rows]
