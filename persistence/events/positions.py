"""The `positions` table: how far each partition is durable in this database."""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple, TypeAlias
from uuid import UUID

from persistence.database import Connection

Partition: TypeAlias = tuple[str, int]
"""A topic's full name and the partition's number."""

LOOKOUT = "lookout"
"""The relay's reader of our own status topic."""


class Position(NamedTuple):
    topic_id: UUID | None
    next_offset: int | None
    """None until the partition is first read."""
    leader_epoch: int | None = None

    def is_in(self, topic_id: UUID | None) -> bool:
        """False if the topic of that name has been made again."""
        return None in (topic_id, self.topic_id) or topic_id == self.topic_id


class ClaimLostError(Exception):
    """The positions are not as this reader left them: a restore, or another reader, wrote them."""


def stamp(offset: int) -> str:
    """Goes with our commits to Kafka, to tell them from an operator's or another program's."""
    return f"stored in Postgres: {offset}"


async def load(connection: Connection, consumer: str) -> dict[Partition, Position]:
    rows = await connection.fetch(
        "select topic, partition, topic_id, next_offset, leader_epoch"
        " from positions where consumer = $1",
        consumer,
    )
    return {(row[0], row[1]): Position(*row[2:]) for row in rows}


async def last_read_at(connection: Connection, consumer: str) -> datetime | None:
    moved_at: datetime | None = await connection.fetchval(
        "select max(moved_at) from positions where consumer = $1", consumer
    )
    return moved_at


class Claim:
    """One reader's right to move some positions. It never outlives its connection.

    Work that a shard has confirmed can still be rolled back, and no position may then cover it.
    A failover ends the connection, and a restore gives every row a new `xmin`.
    """

    def __init__(self, connection: Connection, consumer: str) -> None:
        self._connection = connection
        self._consumer = consumer
        self._versions: dict[Partition, str] = {}

    async def take(self, positions: Mapping[Partition, Position]) -> None:
        rows = await self._connection.fetch(
            """
            insert into positions (consumer, topic, partition, topic_id, next_offset, leader_epoch)
            select $1, * from unnest($2::text[], $3::int[], $4::uuid[], $5::bigint[], $6::int[])
            order by 2, 3
            on conflict (consumer, topic, partition) do update set topic_id = excluded.topic_id,
                next_offset = excluded.next_offset, leader_epoch = excluded.leader_epoch
            returning topic, partition, xmin::text
            """,
            self._consumer,
            [topic for topic, _ in positions],
            [number for _, number in positions],
            [each.topic_id for each in positions.values()],
            [each.next_offset for each in positions.values()],
            [each.leader_epoch for each in positions.values()],
        )
        self._versions = {(row[0], row[1]): row[2] for row in rows}

    async def move(self, offsets: Mapping[Partition, int], epochs: Mapping[Partition, int]) -> None:
        rows = await self._connection.fetch(
            """
            update positions
            set next_offset = new.next_offset, leader_epoch = new.epoch, moved_at = now()
            from unnest($2::text[], $3::int[], $4::bigint[], $5::text[], $6::int[])
                as new (topic, partition, next_offset, version, epoch)
            where (consumer, positions.topic, positions.partition) = ($1, new.topic, new.partition)
                and positions.xmin::text = new.version
            returning new.topic, new.partition, positions.xmin::text
            """,
            self._consumer,
            [topic for topic, _ in offsets],
            [number for _, number in offsets],
            list(offsets.values()),
            [self._versions[partition] for partition in offsets],
            [epochs.get(partition) for partition in offsets],
        )
        if len(rows) < len(offsets):
            raise ClaimLostError
        self._versions |= {(row[0], row[1]): row[2] for row in rows}

    def give_up(self) -> None:
        self._versions = dict.fromkeys(self._versions, "")

    async def confirm(self) -> None:
        rows = await self._connection.fetch(
            "select topic, partition, xmin::text from positions where consumer = $1", self._consumer
        )
        if not self._versions.items() <= {((row[0], row[1]), row[2]) for row in rows}:
            raise ClaimLostError
