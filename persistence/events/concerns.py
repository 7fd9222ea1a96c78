"""What needs a person: sales that the service may not settle, rollbacks, and gaps in the topics."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from domain.outcomes import Caution
from domain.steps import Step
from domain.wire.envelope import Wire
from persistence.database import Connection, columns
from persistence.events import gaps

_ABOUT_OBJECTS = {
    Caution.SALE_TERMINATED: "The CRM cancelled this deal. If it was the buyer, the sale is over",
    Caution.SECOND_SALE: "The CRM has sold the object to this deal too",
    Caution.LIST_DISAGREES: (
        "A list keeps the object off sale though the CRM has let it go, has sold an object that "
        "the CRM holds, or now says Free of an object that it had sold"
    ),
}
GAP, ROLLBACK, DISAGREES, CLONE = "gap", "rollback", "rollback-disagrees", "clone"
_STORED_KINDS = *map(str, _ABOUT_OBJECTS), ROLLBACK, DISAGREES, CLONE
_OPEN = (
    "select id::text, kind, raised_at, object_id, deal_id, detail from concerns"
    " where closed_at is null"
)
_DISPUTE = Caution.LIST_DISAGREES


class Concern(Wire):
    id: str
    kind: str
    raised_at: datetime
    property_object_id: UUID | None
    deal_id: UUID | None
    detail: str


async def record(connection: Connection, steps: Sequence[Step]) -> None:
    """Open a concern for each such caution. A relisting is the answer to an object's open ones."""
    relisted: set[UUID | None] = set()
    agreed: set[UUID | None] = set()
    raised: list[tuple[Caution, UUID | None, UUID | None]] = []
    for step in steps:
        if step.ends_sale:
            relisted.add(step.entity_id)
            raised = [each for each in raised if each[1] != step.entity_id]
        if step.ends_dispute:
            agreed.add(step.entity_id)
            raised = [each for each in raised if each[:2] != (_DISPUTE, step.entity_id)]
        for caution in step.cautions:
            if caution in _ABOUT_OBJECTS:
                raised.append(
                    (caution, step.entity_id, None if caution is _DISPUTE else step.deal_id)
                )
    if agreed:
        await connection.execute(
            """
            update concerns set closed_at = now(), resolution = 'the list and the CRM agree'
            where object_id = any($1::uuid[]) and kind = $2 and closed_at is null
            """,
            *(agreed, _DISPUTE),
        )
    if relisted:
        await connection.execute(
            """
            update concerns set closed_at = now(), resolution = 'relisted'
            where object_id = any($1::uuid[]) and closed_at is null
            """,
            relisted,
        )
    if raised:
        await connection.execute(
            """
            insert into concerns (kind, object_id, deal_id)
            select * from unnest($1::text[], $2::uuid[], $3::uuid[]) on conflict do nothing
            """,
            *columns(raised),
        )


async def open_concerns(connection: Connection, limit: int | None = None) -> list[Concern]:
    """Oldest first."""
    rows = await connection.fetch(f"{_OPEN} order by concerns.id limit $1", limit)
    found = list(map(_concern, rows))
    for gap in await gaps.open_gaps(connection):
        found.append(Concern(f"{GAP}-{gap.id}", GAP, gap.found_at, None, None, gap.summary))
    return sorted(found, key=lambda concern: concern.raised_at)[:limit]


async def of_object(connection: Connection, object_id: UUID) -> list[Concern]:
    """Its open ones, oldest first."""
    rows = await connection.fetch(f"{_OPEN} and object_id = $1 order by concerns.id", object_id)
    return list(map(_concern, rows))


def _concern(row: Any) -> Concern:
    return Concern(row[0], row[1], row[2], row[3], row[4], row[5] or _ABOUT_OBJECTS[row[1]])


async def count_open(connection: Connection) -> dict[str, int]:
    """By kind, with a zero for each kind that has none."""
    rows = await connection.fetch(
        "select kind, count(*) from concerns where closed_at is null group by 1"
    )
    stored = dict.fromkeys(_STORED_KINDS, 0) | {row[0]: row[1] for row in rows}
    return stored | {GAP: len(await gaps.open_gaps(connection))}


async def close(connection: Connection, ids: Collection[str], resolution: str) -> None:
    """The ids are those that `open_concerns` gave."""
    of_gaps = [int(each.removeprefix(f"{GAP}-")) for each in ids if each.startswith(GAP)]
    await gaps.close(connection, of_gaps, resolution)
    await connection.execute(
        """
        update concerns set closed_at = now(), resolution = $2
        where id::text = any($1) and closed_at is null
        """,
        ids,
        resolution,
    )
