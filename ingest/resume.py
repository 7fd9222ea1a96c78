"""Where to start reading a partition, given what Postgres and the Kafka group say."""

from typing import NamedTuple
from uuid import UUID

from aiokafka.structs import OffsetAndMetadata

from persistence.events.positions import Position, stamp


class Resume(NamedTuple):
    offset: int | None
    """None for the oldest record that there is."""
    needed_from: int | None
    """If Kafka lacks this offset, events are lost. None when no particular one is needed."""
    postgres_is_behind: bool = False
    topic_is_new: bool = False


def resume(stored: Position | None, group: OffsetAndMetadata, topic_id: UUID | None) -> Resume:
    """A group with no offset has -1."""
    is_ours = group.metadata == stamp(group.offset)
    if stored and not stored.is_in(topic_id):
        return Resume(None, None, topic_is_new=True)
    if stored is None or stored.next_offset is None:
        if is_ours:  # The database is from before the first position was stored.
            return Resume(0, 0, postgres_is_behind=group.offset > 0)
        return Resume(group.offset, group.offset) if group.offset >= 0 else Resume(None, None)
    position = stored.next_offset
    if not is_ours and 0 <= group.offset < position:  # An operator has rewound the group.
        return Resume(group.offset, position)
    # Whoever else moved the group forward may have written to another database, or to none.
    return Resume(position, position, postgres_is_behind=is_ours and group.offset > position)
