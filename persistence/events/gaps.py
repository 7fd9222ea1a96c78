"""The `gaps` table: records that Kafka lost before they were read."""

from collections.abc import Iterable
from datetime import datetime
from enum import StrEnum

from msgspec.structs import replace

from domain.objects.crm_events import CHESSBOARD
from domain.wire.envelope import Wire
from persistence.database import Connection


class Cause(StrEnum):
    RECORDS_DELETED = "records-deleted"
    TOPIC_MADE_AGAIN = "topic-made-again"
    LOG_TRUNCATED = "log-truncated"


_WHAT_HAPPENED = {
    Cause.RECORDS_DELETED: "Unread records were deleted",
    Cause.TOPIC_MADE_AGAIN: "The topic was deleted and made again",
    Cause.LOG_TRUNCATED: "The broker lost the end of the partition",
}


class Gap(Wire):
    """What is missing was published before `found_at`."""

    id: int
    consumer: str
    topic: str
    partition: int
    cause: Cause
    from_offset: int
    resumed_at: int
    last_read_at: datetime | None
    found_at: datetime

    @property
    def summary(self) -> str:
        return (
            f"{_WHAT_HAPPENED[self.cause]}: the {self.consumer} consumer was at offset "
            f"{self.from_offset} of {self.topic}/{self.partition}, "
            f"and resumed at {self.resumed_at}."
        )


async def add(
    connection: Connection,
    consumer: str,
    partition: tuple[str, int],
    cause: Cause,
    from_offset: int,
    resumed_at: int,
) -> None:
    """Call it before the position moves on. A gap that is found again stays one gap."""
    await connection.execute(
        """
        insert into gaps (consumer, topic, partition, cause, from_offset, resumed_at, last_read_at)
        values ($1, $2, $3, $4, $5, $6, (
            select moved_at from positions where (consumer, topic, partition) = ($1, $2, $3)
        ))
        on conflict (consumer, topic, partition, cause, from_offset) where closed_at is null
        do update set resumed_at = excluded.resumed_at, found_at = excluded.found_at
        """,
        *(consumer, *partition, cause.value, from_offset, resumed_at),
    )


async def open_gaps(connection: Connection) -> list[Gap]:
    """Oldest first."""
    columns = ", ".join(Gap.__struct_fields__)
    rows = await connection.fetch(f"select {columns} from gaps where closed_at is null order by id")
    return [replace(Gap(*row), cause=Cause(row["cause"])) for row in rows]


async def close(connection: Connection, ids: Iterable[int], resolution: str) -> set[int]:
    """Gives those of the ids that were open."""
    rows = await connection.fetch(
        """
        update gaps set closed_at = now(), resolution = $2
        where id = any($1) and closed_at is null returning id
        """,
        list(ids),
        resolution,
    )
    return {row[0] for row in rows}


async def close_covered(connection: Connection, as_of: datetime, author: str) -> int:
    """Close the chessboard's gaps that the CRM's export of that time makes up for."""
    covered = [
        gap.id
        for gap in await open_gaps(connection)
        if gap.consumer == CHESSBOARD.name and gap.found_at <= as_of
    ]
    return len(await close(connection, covered, f"reconciled by {author}"))
