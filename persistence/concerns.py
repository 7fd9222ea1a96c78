"""What needs a person: sales that the service may not settle by itself, and gaps in the topics."""

from collections.abc import Collection, Sequence
from datetime import datetime
from uuid import UUID

from domain.envelope import Wire
from domain.outcomes import ErrorCode
from domain.state import Status
from domain.steps import Step
from persistence.database import Connection, columns

_SALES = {
    "sale-terminated": "The CRM has terminated the sale, and the object is still Sold",
    "second-sale": "The CRM has sold the object to this deal too",
}
KINDS = (*_SALES,)


class Concern(Wire):
    id: str
    kind: str
    raised_at: datetime
    property_object_id: UUID | None
    deal_id: UUID | None
    detail: str


async def record(connection: Connection, steps: Sequence[Step]) -> None:
    """Open a concern for each such caution. A relisting is the answer to an object's open ones."""
    relisted = {step.entity_id: f"relisted by {step.author}" for step in steps if _relists(step)}
    if relisted:
        await connection.execute(
            """
            update concerns set closed_at = now(), resolution = answer.resolution
            from unnest($1::uuid[], $2::text[]) as answer (object_id, resolution)
            where concerns.object_id = answer.object_id and closed_at is null
            """,
            *columns(list(relisted.items())),
        )
    raised = [
        (caution, step.entity_id, step.deal_id)
        for step in steps
        for caution in step.cautions
        if caution in _SALES
    ]
    if raised:
        await connection.execute(
            """
            insert into concerns (kind, object_id, deal_id)
            select * from unnest($1::text[], $2::uuid[], $3::uuid[]) on conflict do nothing
            """,
            *columns(raised),
        )


def _relists(step: Step) -> bool:
    """An object that another deal has bought since stays Sold when it is relisted."""
    return bool(step.edit) and (
        step.edit == "Relist" or (step.from_status, step.to_status) == (Status.SOLD, Status.FREE)
    )


async def open_concerns(connection: Connection, limit: int | None = None) -> list[Concern]:
    """Oldest first."""
    rows = await connection.fetch(
        """
        select id::text, kind, raised_at, object_id, deal_id from concerns
        where closed_at is null order by concerns.id limit $1
        """,
        limit,
    )
    return [Concern(row[0], row[1], row[2], row[3], row[4], _SALES[row[1]]) for row in rows]


async def count_open(connection: Connection) -> dict[str, int]:
    """By kind, with a zero for each kind that has none."""
    rows = await connection.fetch(
        "select kind, count(*) from concerns where closed_at is null group by 1"
    )
    return dict.fromkeys(KINDS, 0) | {row[0]: row[1] for row in rows}


async def count_unknown_objects(connection: Connection) -> int:
    """How many objects that were never imported have events waiting for them."""
    query = "select count(distinct entity_id) from waiting_events where error_code = $1"
    return int(await connection.fetchval(query, ErrorCode.NOT_FOUND))


async def close(connection: Connection, ids: Collection[str], resolution: str) -> None:
    await connection.execute(
        """
        update concerns set closed_at = now(), resolution = $2
        where id::text = any($1) and closed_at is null
        """,
        ids,
        resolution,
    )
