"""What a shard can be asked to do to an entity."""

from datetime import datetime
from typing import Any, TypeAlias
from uuid import UUID

from msgspec import Struct

from domain.wire.contracts import Event
from domain.wire.messages import Record


class Wake(Struct, array_like=True, frozen=True):
    """Reread the entity and try its waiting events again."""

    entity_id: UUID
    cleared: datetime | None = None
    """Everything published by this time has been consumed, so waits due by then can end."""
    expired_timer: datetime | None = None
    """Free the object if its hold still has this timer."""


class Replay(Struct, frozen=True):
    """Try a dead letter's event again, though the inbox has it."""

    event: Event[Any]

    @property
    def entity_id(self) -> UUID:
        return self.event.entity_id


Command: TypeAlias = Event[Any] | Wake | Replay


class Progress(Struct, array_like=True):
    """Where one of several ingests stands in event time. Times are in epoch seconds."""

    seat: int
    seats: int
    times: list[float]
    """Of the batch's records."""
    watermark: float
    """The ingest has nothing older left for this shard. Infinite once it has caught up."""


class Batch(Struct, array_like=True):
    """What crosses Ray, as MessagePack: pickling the same objects costs ten times as much."""

    records: list[Record] = []
    wakes: list[Wake] = []
    generation: int = 0
    """Changes whenever Postgres may have gone back in time, and so may use a version twice."""
    progress: Progress | None = None
    incarnation: str | None = None
    """The only one to store the records in: any other may lack the records before them."""
