"""Loads and saves the chessboard consumer's actors."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from uuid import UUID

from actors.objects.actor import ObjectActor
from actors.objects.metrics import count_results, time_results
from actors.shard.entity import MAX_WAITS, EntitiesLockedError, Repository
from actors.shard.retries import is_poison
from actors.shard.unit_of_work import restore_waits
from domain.objects.crm_events import CHESSBOARD
from domain.objects.doubt import Unjudged
from domain.objects.facts import Clocks
from domain.objects.pending import RETRIED
from domain.objects.property_object import SYSTEM_USER_ID, PropertyObject
from domain.outcomes import Outcome
from domain.steps import Step
from domain.wire.contracts import Consumer
from infra.clock import utc_now
from infra.layouts import reading
from infra.settings import Settings
from infra.telemetry import Telemetry
from persistence.database import Connection, locked_rows
from persistence.events import journal, letters, waiting
from persistence.objects import objects, rechecks

_RECHECKS_AT_ONCE = 1000
"""An outside writer may leave a million, and the shards' events wait behind each round."""


class ObjectRepository(Repository[ObjectActor]):
    consumer = CHESSBOARD

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        lead, skew = settings.max_clock_lead_s, settings.clock_skew_s
        clocks = Clocks(timedelta(seconds=lead), timedelta(seconds=skew))
        self._clocks = clocks if settings.ordering == "event-time" else None

    @cached_property
    def _reading(self) -> Consumer:
        return reading(self.consumer, self.settings)

    def actor(self, flat: PropertyObject) -> ObjectActor:
        flat.clocks = self._clocks
        return ObjectActor(flat.id, flat, self.settings)

    async def load(self, connection: Connection, ids: Collection[UUID]) -> list[ObjectActor]:
        actors = [self.actor(flat) for flat in await objects.load(connection, ids)]
        if len(actors) < len(ids):
            found = {actor.id.int for actor in actors}
            unknown = (each for each in ids if each.int not in found)
            actors += [ObjectActor(each, None, self.settings) for each in unknown]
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

    async def load_rechecks_and_doubts(
        self, connection: Connection, actors: Sequence[ObjectActor]
    ) -> None:
        by_id, ids = {actor.id.int: actor for actor in actors}, [actor.id for actor in actors]
        for recheck in await rechecks.oldest(connection, ids, MAX_WAITS):
            actor = by_id[recheck.entity_id.int]
            actor.rechecks = (*actor.rechecks, recheck)
        if not self._clocks:
            return
        found: defaultdict[int, list[Unjudged]] = defaultdict(list)
        for object_id, letter in await letters.unjudged(connection, self._reading, ids, MAX_WAITS):
            found[object_id.int].append(letter)
        for key, own in found.items():
            if flat := by_id[key].flat:
                flat.unjudged, flat.has_unread_letters = tuple(own), len(own) == MAX_WAITS
                by_id[key].is_partial |= flat.has_unread_letters

    async def load_pending(self, connection: Connection, actors: Sequence[ObjectActor]) -> None:
        """All that is stored beside the rows of objects that no shard has loaded."""
        ids = [actor.id for actor in actors]
        found = await waiting.with_pending_events(connection, self.consumer.name, ids)
        pending = {each.int for each in found}
        if actors := [actor for actor in actors if actor.id.int in pending]:
            await self.load_rechecks_and_doubts(connection, actors)
            await restore_waits(connection, self.consumer, actors)
            await self.load_letters(connection, actors)

    async def save(
        self, connection: Connection, actors: Sequence[ObjectActor]
    ) -> dict[UUID, UUID | None]:
        lost = await objects.save(connection, [actor.flat for actor in actors if actor.flat])
        if unknown := [actor for actor in actors if not actor.flat]:
            lost |= await self._imported_meanwhile(connection, unknown)
        await self.finish(connection, [a for a in actors if a.id not in lost] if lost else actors)
        return lost

    async def finish(self, connection: Connection, saved: Sequence[ObjectActor]) -> None:
        """Remove the rechecks that these actors have answered, and ask for those that they need."""
        answered: list[rechecks.Recheck] = []
        unfinished = []
        for actor in saved:
            actor.finish()
            if actor.rechecks:
                answered += actor.rechecks
                actor.rechecks = ()
            if actor.is_partial and actor.flat and (actor.has_settled or actor.lost_a_letter):
                unfinished.append(actor.id)
        await rechecks.remove(connection, answered)
        await rechecks.add(connection, unfinished)

    async def heed_letters(self, connection: Connection, ids: Collection[UUID]) -> list[Step]:
        """An object that is locked, damaged or not yet imported is left to the supervisor."""
        if not ids or not (stored := await objects.lock(connection, ids, wait=False)):
            await rechecks.add(connection, ids)
            return []
        await connection.execute("savepoint heeding")
        try:
            steps = await self._derive_again(connection, stored)
        except Exception as error:
            if not is_poison(error):
                raise
            await connection.execute("rollback to savepoint heeding")
            await objects.outdate(connection, stored)
            stored, steps = [], []
        await rechecks.add(connection, set(ids).difference(stored))
        return steps

    async def postpone(self, connection: Connection, ids: Collection[UUID]) -> None:
        await rechecks.postpone(connection, ids)

    async def locked(self, connection: Connection, ids: Collection[UUID]) -> set[UUID]:
        return await locked_rows(connection, "objects", ids)

    async def due_for_a_look(self, connection: Connection, limit: int) -> list[UUID]:
        ids = await objects.changed_under_waits(connection, CHESSBOARD.name, limit)
        return ids + await rechecks.due(connection, _RECHECKS_AT_ONCE)

    def measure(
        self, telemetry: Telemetry, steps: Sequence[Step], duration_ms: float, now: datetime
    ) -> None:
        count_results(telemetry, steps)
        time_results(telemetry, steps, duration_ms, now)

    async def _derive_again(self, connection: Connection, locked: Sequence[UUID]) -> list[Step]:
        actors, now = await self.load(connection, locked), utc_now()
        await self.load_pending(connection, actors)
        for actor in actors:
            actor.begin(now)
            actor.resume()
        await self.save(connection, actors)
        steps = [step for actor in actors for step in actor.steps]
        await journal.write(connection, self.consumer, steps)
        return steps

    @staticmethod
    async def _imported_meanwhile(
        connection: Connection, unknown: Sequence[ObjectActor]
    ) -> dict[UUID, UUID | None]:
        """An unknown object has no version to check, and an import may outdate it just the same.

        An event that is left waiting is woken once the import commits. A dead letter would not be,
        so none is written while an import is under way, and no recheck is dropped.
        """
        settled = [
            actor.id
            for actor in unknown
            if actor.rechecks or any(s.outcome is Outcome.DEAD_LETTERED for s in actor.steps)
        ]
        if settled and not await objects.hold_off_imports(connection):
            raise EntitiesLockedError(*settled)
        found = await objects.load(connection, [actor.id for actor in unknown])
        return {flat.id: SYSTEM_USER_ID for flat in found}
