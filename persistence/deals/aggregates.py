"""The `deals`, `documents` and `deal_timeline` tables."""

from typing import Generic, TypeVar
from uuid import UUID

import msgspec

from domain.deals.changes import Entry
from domain.deals.deal import Deal
from domain.deals.document import Document
from persistence.database import Connection

T = TypeVar("T", Deal, Document)


class Table(Generic[T]):
    def __init__(self, name: str, shape: type[T], deal_column: str) -> None:
        self._name = name
        self._deal_column = deal_column
        self._decoder: msgspec.json.Decoder[T] = msgspec.json.Decoder(shape)

    async def load(self, connection: Connection, id: UUID) -> tuple[T, int] | None:
        """The aggregate and its version."""
        row = await connection.fetchrow(
            f"select state, version from {self._name} where id = $1", id
        )
        return None if row is None else (self._decoder.decode(row[0]), row[1])

    async def save(self, connection: Connection, id: UUID, state: T, version: int) -> bool:
        """Write it if its row still has `version`, where 0 means that it has no row."""
        status = await connection.execute(
            f"""
            insert into {self._name} as old (id, version, state) values ($1, $2::bigint + 1, $3)
            on conflict (id) do update set version = excluded.version, state = excluded.state
            where old.version = $2
            """,
            id,
            version,
            msgspec.json.encode(state).decode(),
        )
        return status == "INSERT 0 1"

    async def find(
        self, connection: Connection, deal_id: UUID | None, limit: int | None = None
    ) -> list[T]:
        """One deal's, or everyone's."""
        rows = await connection.fetch(
            f"""
            select state from {self._name}
            where $1::uuid is null or {self._deal_column} = $1 order by id limit $2
            """,
            deal_id,
            limit,
        )
        return [self._decoder.decode(row[0]) for row in rows]


DEALS = Table("deals", Deal, "id")
DOCUMENTS = Table("documents", Document, "deal_id")


async def hold_deal(connection: Connection, deal_id: UUID) -> None:
    """Others who change the deal or its documents wait until this transaction ends."""
    await connection.execute("select from deals where id = $1 for no key update", deal_id)


async def add_entry(connection: Connection, deal_id: UUID, entry: Entry) -> None:
    await connection.execute(
        "insert into deal_timeline (deal_id, entry) values ($1, $2)",
        deal_id,
        msgspec.json.encode(entry).decode(),
    )


async def timeline(connection: Connection, deal_id: UUID) -> list[Entry]:
    rows = await connection.fetch(
        "select entry from deal_timeline where deal_id = $1 order by id", deal_id
    )
    return [msgspec.json.decode(row[0], type=Entry) for row in rows]
