"""The `last_said` table: what the inventory's lists last said of each object, and when."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from domain.objects.inventory import InventoryWord, LastSaid
from domain.objects.property_object import PropertyObject
from persistence.connection import bulk
from persistence.database import Connection

NOTHING = LastSaid()

_FIELDS = "word", "word_at", "price", "price_at", "labels_at"
COLUMNS = ", ".join(f"last_said.{name}" for name in _FIELDS)
_WORDS = {word.value: word for word in InventoryWord}


class Repeated(NamedTuple):
    """The parts of what the inventory last said of an object that a list says again."""

    object_id: UUID
    has_word: bool
    has_price: bool = False
    has_labels: bool = False


def of(values: Sequence[Any]) -> LastSaid:
    """Given `COLUMNS`, of a row that may be missing."""
    return LastSaid(_WORDS[values[0]], *values[1:]) if values[0] else NOTHING


async def add(connection: Connection, new: Sequence[PropertyObject]) -> None:
    """As `store`, at half the cost. An outside writer may have deleted objects with these ids."""
    ids = bulk.array([flat.id for flat in new])
    await connection.execute(
        "delete from last_said where object_id = any((select $1::text::uuid[])::uuid[])", ids
    )
    rows = [_row(flat) for flat in new]
    await bulk.copy(connection, "last_said", ("object_id", *_FIELDS), rows)


async def store(connection: Connection, flats: Sequence[PropertyObject]) -> None:
    if not flats:
        return
    await connection.execute(
        f"""
        insert into last_said (object_id, {", ".join(_FIELDS)})
        select * from unnest(
            $1::text::uuid[], $2::text::text[], $3::text::timestamptz[], $4::text::numeric[],
            $5::text::timestamptz[], $6::text::timestamptz[]
        )
        on conflict (object_id) do update
        set ({", ".join(_FIELDS)}) = ({", ".join(f"excluded.{name}" for name in _FIELDS)})
        """,
        *bulk.arrays(map(_row, flats)),
    )


async def repeat(connection: Connection, at: datetime, repeated: Sequence[Repeated]) -> None:
    """Advance the dates of what a list only repeats."""
    if not repeated:
        return
    await connection.execute(
        """
        update last_said set
            word_at = greatest(word_at, case when has_word then $1::timestamptz end),
            price_at = greatest(price_at, case when has_price then $1::timestamptz end),
            labels_at = greatest(labels_at, case when has_labels then $1::timestamptz end)
        from unnest($2::text::uuid[], $3::text::bool[], $4::text::bool[], $5::text::bool[])
            as repeated (id, has_word, has_price, has_labels)
        where object_id = id
        """,
        *(at, *bulk.arrays(repeated)),
    )


def _row(flat: PropertyObject) -> tuple[object, ...]:
    said = flat.last_said
    return flat.id, said.word, said.word_at, said.price, said.price_at, said.labels_at
