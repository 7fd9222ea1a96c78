"""Loads and saves the chessboard consumer's actors."""

from collections.abc import Collection, Sequence
from datetime import datetime
from uuid import UUID

from actors.objects.actor import ObjectActor
from actors.objects.metrics import count_results, time_results
from actors.shard.entity import Repository
from domain.crm_events import CHESSBOARD
from domain.outcomes import ErrorCode
from domain.property_object import SYSTEM_USER_ID
from domain.steps import Step
from infra.telemetry import Telemetry
from persistence import letters, objects
from persistence.database import Connection


class ObjectRepository(Repository[ObjectActor]):
    consumer = CHESSBOARD

    async def load(self, connection: Connection, ids: Collection[UUID]) -> list[ObjectActor]:
        found = await objects.load(connection, ids)
        actors = {flat.id.int: ObjectActor(flat.id, flat, self.settings) for flat in found}
        if self.settings.ordering == "event-time":
            for event in await letters.open_events(
                connection, CHESSBOARD, [flat.id for flat in found], ErrorCode.HOLD_MISMATCH
            ):
                actors[event.entity_id.int].early_events.letters.add(event)
        unknown = (ObjectActor(id, None, self.settings) for id in ids if id.int not in actors)
        return [*actors.values(), *unknown]

    async def save(
        self, connection: Connection, actors: Sequence[ObjectActor]
    ) -> dict[UUID, UUID | None]:
        flats = (actor.flat for actor in actors if actor.flat)
        lost = await objects.save(connection, flats, SYSTEM_USER_ID)
        # "Not found" has no version to check, and an import may have outdated it just the same.
        if unknown := [actor.id for actor in actors if not actor.flat]:
            lost |= {flat.id: SYSTEM_USER_ID for flat in await objects.load(connection, unknown)}
        return lost

    async def changed_under_waits(self, connection: Connection, limit: int) -> list[UUID]:
        return await objects.changed_under_waits(
            connection, CHESSBOARD.name, ObjectActor.not_found, limit
        )

    def measure(
        self, telemetry: Telemetry, steps: Sequence[Step], duration_ms: float, now: datetime
    ) -> None:
        count_results(telemetry, steps)
        time_results(telemetry, steps, duration_ms, now)
