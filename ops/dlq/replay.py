"""Sending dead letters through a shard again, a bounded batch at a time.

The shard runs in this process. The version check makes that safe beside a running service, and each
batch commits whole, so a replay may be interrupted or repeated at any point.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from itertools import groupby
from operator import attrgetter
from typing import Any

from actors.consumers import REPOSITORIES
from actors.shard.entity import Repository
from actors.shard.shard import Shard
from domain.letters import fingerprint
from domain.steps import Origin, Step
from domain.wire.envelope import InvalidEventError
from infra.errors import UserError
from infra.layouts import reading
from infra.settings import Settings
from infra.telemetry import Telemetry
from ops.dlq.results import Result, of_step, unchanged
from ops.editor import Editor
from persistence.database import Database
from persistence.events import letters
from persistence.views import letter_repairs, letter_views
from persistence.views.letter_repairs import Stub

BATCH_LETTERS = 200
BATCH_BYTES = 4 * 1024 * 1024
_BATCHES_PER_S = 10


def repository_of(consumer: str) -> type[Repository[Any]]:
    if consumer not in REPOSITORIES:
        raise UserError(f"This release has no consumer {consumer}. Use the release that has it.")
    return REPOSITORIES[consumer]


async def replay(
    settings: Settings,
    database: Database,
    stubs: Sequence[Stub],
    *,
    dry_run: bool = False,
    per_second: float | None = None,
    editor: Editor | None = None,
) -> AsyncIterator[list[Result]]:
    """Each batch's results. A replayed release can settle more letters of its object, chosen or
    not, so a letter may appear twice: its later result stands.
    """
    if dry_run:
        per_second = None
    size = min(BATCH_LETTERS, 1 + int(per_second / _BATCHES_PER_S)) if per_second else BATCH_LETTERS
    # No entity comes round again, and a cached one keeps the bytes of its letters.
    settings = settings.model_copy(update={"max_live_objects": 1})
    not_before = 0.0
    for name in sorted({stub.consumer for stub in stubs}):
        own = [stub for stub in stubs if stub.consumer == name]
        with closing(
            _Replayer(repository_of(name)(settings), database, dry_run, editor)
        ) as replayer:
            for batch in _batches(await replayer.in_order(own), size, whole_entities=dry_run):
                await asyncio.sleep(not_before - time.monotonic())
                if per_second:
                    not_before = time.monotonic() + len(batch) / per_second
                yield await replayer.run(batch)


class _Replayer:
    def __init__(
        self, repository: Repository[Any], database: Database, dry_run: bool, editor: Editor | None
    ) -> None:
        self._consumer = reading(repository.consumer, repository.settings)
        self._repository = repository
        self._editor = editor
        self._database = database
        self._dry_run = dry_run
        self._telemetry = Telemetry("replay", "error")
        self._shard = Shard(repository, self._telemetry)
        self._unread: set[str] = set()
        self._reported: set[int] = set()

    def close(self) -> None:
        self._shard.close()

    async def in_order(self, stubs: Sequence[Stub]) -> list[Stub]:
        """Each entity's events oldest first, and then the messages that still cannot be read."""
        by_id = {stub.id: stub for stub in stubs}
        unread = [stub for stub in stubs if stub.event_at is None]
        self._unread = {stub.fingerprint for stub in unread}
        for batch in _batches(unread, BATCH_LETTERS, whole_entities=False):
            async with self._database.connection() as connection:
                records = await letter_repairs.records(connection, [stub.id for stub in batch])
            for key, record in records.items():
                with suppress(InvalidEventError):
                    event = self._consumer.read(record)
                    place = {"entity_id": event.entity_id, "event_at": event.created_at}
                    by_id[key] = by_id[key]._replace(**place)  # type: ignore[arg-type]
        events = [stub for stub in by_id.values() if stub.event_at]
        events.sort(key=attrgetter("entity_id", "event_at", "id"))
        return events + [stub for stub in by_id.values() if not stub.event_at]

    async def run(self, batch: Sequence[Stub]) -> list[Result]:
        steps = await self._steps_by_fingerprint(batch)
        name = self._consumer.name
        async with self._database.transaction() as connection:
            closed = set()
            for key, step in steps.items():
                if key in self._unread and step.event and not self._dry_run:
                    by = f" by {self._editor.name}" if self._editor else ""
                    resolution = f"readable now, and replayed{by} as a new event: {step.outcome}"
                    if await letters.close(connection, name, key, resolution):
                        closed.add(step.event.entity_id)
            await self._repository.heed_letters(connection, closed)
            found = await letters.ids_by_fingerprint(connection, name, list(steps))
            by_id = {letter_id: steps[key] for key, letter_id in found.items()}
            chosen = [stub.id for stub in batch if stub.id not in self._reported]
            ids = list(dict.fromkeys([*chosen, *by_id]))
            wanted = letter_views.Filter(ids=ids, closed_too=True)
            views = {view.id: view for view in await letter_views.letters(connection, wanted)}
        self._reported.update(ids)
        return [
            of_step(views[key], by_id[key]) if key in by_id else unchanged(views[key])
            for key in ids
            if key in views
        ]

    async def _steps_by_fingerprint(self, batch: Sequence[Stub]) -> dict[str, Step]:
        """The last step of each letter that the batch touched."""
        async with self._database.connection() as connection:
            records = await letter_repairs.records(connection, [stub.id for stub in batch])
        # A letter of the service's own has no message to try.
        still_open = [stub for stub in batch if stub.id in records and not stub.is_own]
        steps = await self._shard.replay(
            [records[stub.id] for stub in still_open],
            dry_run=self._dry_run,
            author=self._editor,
            unread=[records[stub.id] for stub in still_open if stub.fingerprint in self._unread],
        )
        self._telemetry.collect()
        last = {}
        for step in steps:
            if step.record and (key := fingerprint(step.record)) in self._unread:
                last[key] = step
            elif step.event and step.origin is Origin.LETTER:
                last[fingerprint(step.event)] = step
        return last


def _batches(stubs: Iterable[Stub], size: int, *, whole_entities: bool) -> Iterator[list[Stub]]:
    """A dry run stores nothing between batches, so it needs all of an entity's events in one."""

    def unit(stub: Stub) -> object:
        return stub.entity_id if whole_entities and stub.event_at else stub.id

    batch: list[Stub] = []
    for _, together in groupby(stubs, unit):
        batch += together
        if len(batch) >= size or sum(stub.size_bytes for stub in batch) >= BATCH_BYTES:
            yield batch
            batch = []
    if batch:
        yield batch
