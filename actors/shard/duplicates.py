"""Which of a batch's events have come before.

An actor may keep a short hash of each message on its own row. A hash that is absent proves the
message new, and one that is present sends us to the history. The inbox has every other message.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from actors.shard.entity import EntityActor
from domain.letters import fingerprint
from domain.wire.contracts import Consumer, Event
from domain.wire.envelope import InvalidEventError
from persistence.database import Connection
from persistence.events import corrections, history, inbox


class CorrectedInBatchError(Exception):
    """An event and its correction are in one batch, and the first must be stored first."""


async def seen_before(
    connection: Connection,
    consumer: Consumer,
    events: Sequence[Event[Any]],
    actors: Mapping[int, EntityActor],
) -> inbox.Digests:
    """Call it after loading the actors: whoever takes one of these later also raises a revision."""
    suspects = [event for event in events if actors[event.entity_id.int].may_have_seen(event)]
    found = await history.arrivals(connection, consumer.name, suspects)
    return found | await inbox.seen(connection, consumer.name, events)


async def refused_before(
    connection: Connection, consumer: Consumer, repeats: Sequence[Event[Any]]
) -> dict[inbox.Key, Event[Any]]:
    """For each of these messages that has a letter and was never settled, the letter's event."""
    found = {}
    for record in await corrections.unsettled(
        connection, consumer.name, [*map(fingerprint, repeats)]
    ):
        with suppress(InvalidEventError):
            event = consumer.reread(record)
            found[event.key] = event
    return found


def corrects(new: Event[Any], old: Event[Any]) -> bool:
    """Whether it says something else under the same MessageId, and is not an earlier record."""
    ours, theirs = new.record, old.record
    is_beside = (ours.topic, ours.partition) == (theirs.topic, theirs.partition)
    if ours.value == theirs.value or (is_beside and ours.offset < theirs.offset):
        return False
    return new.created_at != old.created_at or inbox.digest(new) != inbox.digest(old)
