"""Erasing the copies of a deal's free text. Each function gives how many rows it changed."""

from typing import Any
from uuid import UUID

import msgspec
from msgspec.structs import replace

from domain.deals.erasure import erased_payload
from domain.deals.texts import BEFORE_REASON
from domain.objects.crm_events import CHESSBOARD
from persistence.database import Connection
from persistence.events.letters import RECORD


def _names_deal(column: str) -> str:
    """SQL: the bytes have the id `$1`, in either case, with its dashes or without."""
    pattern = "replace($1::uuid::text, '-', '-?')"
    return f"encode({column}, 'escape') ~* {pattern}"


_IS_A_LETTER = "topic like '%-dlq.v1'"
# A message that could not be read may have the deal's id nowhere but in its bytes.
_ITS_LETTERS = f"""(
    deal_id = $1 or entity_id = $1 and consumer <> '{CHESSBOARD.name}'
    or deal_id is null and {_names_deal("record")}
)"""


async def open_letter_ids(connection: Connection, deal_id: UUID) -> list[int]:
    query = f"select id from dead_letters where closed_at is null and {_ITS_LETTERS} order by id"
    return [row[0] for row in await connection.fetch(query, deal_id)]


async def has_waiting_events(connection: Connection, deal_id: UUID) -> bool:
    query = f"select from waiting_events where entity_id = $1 or {_names_deal('record')} limit 1"
    return bool(await connection.fetch(query, deal_id))


async def erase_letters(connection: Connection, deal_id: UUID) -> int:
    """A message may have text under any key, so all of it goes, and so does its unsent copy."""
    rows = await connection.fetch(
        f"select id, record from dead_letters where closed_at is not null and {_ITS_LETTERS}",
        deal_id,
    )
    records = {row[0]: record for row in rows if (record := RECORD.decode(row[1])).value}
    for letter_id, record in records.items():
        emptied = msgspec.msgpack.encode(replace(record, value=None, headers=[]))
        await connection.execute(
            "update dead_letters set record = $2 where id = $1", letter_id, emptied
        )
    await connection.execute(
        f"delete from outbox where {_IS_A_LETTER} and value = any($1::bytea[])",
        [record.value for record in records.values()],
    )
    return len(records)


async def erase_step_names(connection: Connection, deal_id: UUID) -> int:
    """A step is `Group/Name`, and each group has a step of its own name."""
    rows = await connection.fetch(
        r"""
        with renamed as (
            select id, regexp_replace(entry ->> 'Step', '^(\w+)/.*', '\1/\1') as step
            from deal_timeline where deal_id = $1
        )
        update deal_timeline set entry = jsonb_set(entry, '{Step}', to_jsonb(step)) from renamed
        where deal_id = $1 and deal_timeline.id = renamed.id and step <> entry ->> 'Step'
        returning 1
        """,
        deal_id,
    )
    return len(rows)


async def erase_notifications(connection: Connection, deal_id: UUID) -> int:
    rows = await connection.fetch(
        "select id, envelope from deliveries where deal_id = $1 and strpos(envelope::text, $2) > 0",
        deal_id,
        BEFORE_REASON,
    )
    for delivery_id, envelope in rows:
        await connection.execute(
            "update deliveries set envelope = $3 where deal_id = $1 and id = $2",
            *(deal_id, delivery_id, (_erased(envelope.encode()) or b"").decode()),
        )
    return len(rows)


async def erase_unsent(connection: Connection, deal_id: UUID) -> int:
    rows = await connection.fetch(
        f"select topic, id, value from outbox where not {_IS_A_LETTER} and {_names_deal('value')}",
        deal_id,
    )
    erased = [(row[0], row[1], value) for row in rows if (value := _erased(row[2]))]
    await connection.executemany(
        "update outbox set value = $3 where topic = $1 and id = $2", erased
    )
    return len(erased)


def _erased(message: bytes) -> bytes | None:
    """None if it has no such text. It then keeps its bytes, and a price its every digit."""
    envelope: dict[str, Any] = msgspec.json.decode(message)
    payload = envelope["Payload"]
    if not isinstance(payload, dict) or erased_payload(payload) == payload:
        return None
    return msgspec.json.encode(envelope | {"Payload": erased_payload(payload)})
