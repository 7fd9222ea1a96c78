"""What an output topic may hold after Postgres has gone back in time.

Kafka keeps the messages of the work that was undone. The work is then done again and published
under new MessageIds, so a `Sequence` may come twice. The service then raises an object's
`Sequence` past all that readers have seen, and announces its state if they believe another.

A release whose status event was lost unpublished looks like one that had been set aside. Its flat
is doubted, and so Hidden until a newer event comes or an operator discards the letter.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

import msgspec

from domain.wire.envelope import Wire

# A message is stamped before its transaction commits, and a frozen shard may commit much later.
_LONGEST_TRANSACTION_S = 10


class Rollback(NamedTuple):
    """Postgres may have lost what it committed between these times, and nothing else."""

    began_at: float
    ended_at: float

    def covers(self, at: float) -> bool:
        return self.began_at - _LONGEST_TRANSACTION_S <= at <= self.ended_at


class _Envelope(Wire):
    message_id: str
    created_at: datetime


def without_undone(
    records: Iterable[Any], recorded: Collection[str], rollbacks: Sequence[Rollback]
) -> list[Any]:
    """A message that Postgres does not know stays for the checks, unless a rollback explains it."""

    def is_undone(record: Any) -> bool:
        message = msgspec.json.decode(record.value, type=_Envelope)
        made_at = message.created_at.timestamp()
        return message.message_id not in recorded and any(r.covers(made_at) for r in rollbacks)

    return [record for record in records if not is_undone(record)]


def unrepaired(records: Iterable[Any], raises: Mapping[str, Mapping[int, int]]) -> Iterator[Any]:
    """The status events as if no `Sequence` had been raised, and each doubted flat had been Free.

    `raises` has, for an object, each number that a repair or a doubt took it to, and by how much.
    """
    for record in records:
        if not (own := raises.get(record.key.decode())):
            yield record
            continue
        message = msgspec.json.decode(record.value)
        if (sequence := message["Payload"]["Sequence"]) not in own:
            message["Payload"]["Sequence"] -= sum(by for to, by in own.items() if to < sequence)
            if message["CorrelationId"] and message["Payload"]["FromStatus"] == "Hidden":
                message["Payload"]["FromStatus"] = "Free"
            yield replace(record, value=msgspec.json.encode(message))
