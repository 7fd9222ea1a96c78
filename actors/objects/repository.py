"""Loads and saves the chessboard consumer's actors."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from uuid import UUID

from actors.objects.actor import ObjectActor
from actors.objects.metrics import count_results, time_results
from actors.shard.entity import MAX_WAITS, EntitiesLockedError, Repository
from domain.objects.crm_events import CHESSBOARD
from domain.objects.ordering import Clocks
from domain.objects.pending import RETRIED
from domain.objects.property_object import SYSTEM_USER_ID, PropertyObject
from domain.outcomes import Outcome
from domain.steps import Step
from infra.settings import Settings
from infra.telemetry import Telemetry
from persistence.database import Connection, locked_rows
from persistence.events import letters
from persistence.objects import objects


class ObjectRepository(Repository[ObjectActor]):
    consumer = CHESSBOARD

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        lead, skew = settings.max_clock_lead_s, settings.clock_skew_s
        clocks = Clocks(timedelta(seconds=lead), timedelta(seconds=skew))
        self._clocks = clocks if settings.ordering == "event-time" else None

    def actor(self, flat: PropertyObject) -> ObjectActor:
        return ObjectActor(flat.id, flat, self.settings, self._clocks)

    async def load(self, connection: Connection, ids: Collection[UUID]) -> list[ObjectActor]:
        actors = [self.actor(flat) for flat in await objects.load(connection, ids)]
        if len(actors) < len(ids):
            found = {actor.id.int for actor in actors}
            unknown = (each for each in ids if each.int not in found)
            actors += [ObjectActor(each, None, self.settings, self._clocks) for each in unknown]
        return actors

    async def load_letters(self, connection: Connection, actors: Sequence[ObjectActor]) -> None:
        by_id = {actor.id.int: actor for actor in actors if actor.flat}
        ids = [actor.id for actor in by_id.values()]
        counts: Counter[int] = Counter()
        for letter in await letters.oldest_open(connection, self.consumer, ids, RETRIED, MAX_WAITS):
            actor = by_id[key := letter.event.entity_id.int]
            actor.keep(letter)
            counts[key] += 1
            actor.is_partial |= counts[key] == MAX_WAITS

    async def save(
        self, connection: Connection, actors: Sequence[ObjectActor]
    ) -> dict[UUID, UUID | None]:
        flats, unknown = [], []
        for actor in actors:
            if flat := actor.flat:
                actor.finish()
                flats.append(flat)
            else:
                unknown.append(actor)
        lost = await objects.save(connection, flats)
        return lost | await self._imported_meanwhile(connection, unknown) if unknown else lost

    async def locked(self, connection: Connection, ids: Collection[UUID]) -> set[UUID]:
        return await locked_rows(connection, "objects", ids)

    async def changed_under_waits(self, connection: Connection, limit: int) -> list[UUID]:
        return await objects.changed_under_waits(connection, CHESSBOARD.name, limit)

    def measure(
        self, telemetry: Telemetry, steps: Sequence[Step], duration_ms: float, now: datetime
    ) -> None:
        count_results(telemetry, steps)
        time_results(telemetry, steps, duration_ms, now)

    @staticmethod
    async def _imported_meanwhile(
        connection: Connection, unknown: Sequence[ObjectActor]
    ) -> dict[UUID, UUID | None]:
        """An unknown object has no version to check, and an import may outdate it just the same.

        An event that is left waiting is woken once the import commits. A dead letter would not be,
        so none is written while an import is under way.
        """
        refused = [
            actor.id
            for actor in unknown
            if any(step.outcome is Outcome.DEAD_LETTERED for step in actor.steps)
        ]
        if refused and not await objects.hold_off_imports(connection):
            raise EntitiesLockedError(*refused)
        found = await objects.load(connection, [actor.id for actor in unknown])
        return {flat.id: SYSTEM_USER_ID for flat in found}
