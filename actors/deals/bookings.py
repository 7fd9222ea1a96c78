"""The deals consumer: a booking moves its deal to Booking, and its expiry moves the deal back."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from msgspec.structs import replace

from actors.shard.entity import EntityActor, Repository
from domain.deals.bookings import BookingEvent, is_stale, move_by
from domain.deals.changes import Cause, Transition, contract_versions, messages
from domain.deals.deal import Deal
from domain.deals.events import DEAL_BOOKINGS
from domain.objects.property_object import SYSTEM_USER_ID
from domain.outcomes import Caution, ErrorCode, Outcome
from domain.steps import Origin, Step
from domain.wire.contracts import Event
from infra.clock import new_id
from infra.settings import Settings
from infra.telemetry import Telemetry
from persistence.database import Connection, locked_rows
from persistence.deals import aggregates, bookings


class BookingActor(EntityActor):
    __slots__ = ("changes", "row")

    not_found = ErrorCode.DEAL_NOT_FOUND
    noun = "deal"

    def __init__(
        self, deal_id: UUID, row: bookings.StoredBooking | None, settings: Settings
    ) -> None:
        super().__init__(deal_id, settings)
        self.row = row
        self.changes: list[Transition[Deal]] = []

    @property
    def is_stored(self) -> bool:
        return self.row is not None

    def begin(self, now: datetime) -> None:
        super().begin(now)
        self.changes = []

    def is_ready_for(self, event: Event[Any]) -> bool:
        return True

    def handle(self, event: Event[Any], origin: Origin, note: str) -> None:
        # A date far ahead of our clock would make every later event stale.
        is_wild = (event.created_at - self.now).total_seconds() > self.settings.max_clock_lead_s
        row, booking = self.row, BookingEvent.of(event, self.now if is_wild else event.created_at)
        if row is None:
            self.add_step(
                event, origin, Outcome.SKIPPED_NO_HOLD, "this deal is not kept here", note
            )
        elif event.payload.tenant_id != row.deal.tenant_id:
            reason = "its TenantId is not the deal's"
            step = self.add_step(event, origin, Outcome.DEAD_LETTERED, reason, note)
            step.code = ErrorCode.DEAL_TENANT_MISMATCH
        elif is_stale(booking, row.last_event, row.staged_at):
            reason = "stale: older than another booking event, or than a command"
            step = self.add_step(event, origin, Outcome.SKIPPED_STALE, reason, note)
            step.cautions += (Caution.OUT_OF_ORDER,)
        else:
            if change := move_by(row.deal, booking, self.now):
                row.deal, row.staged_at = change.after, change.entry.at
                self._announce(change, event, self.add_step(event, origin, Outcome.APPLIED, note))
            else:
                reason = f"the deal is {row.deal.status}"
                self.add_step(event, origin, Outcome.SKIPPED_REPEAT, reason, note)
            row.last_event = replace(booking, staged_at=row.staged_at)

    def _announce(self, change: Transition[Deal], event: Event[Any], step: Step) -> None:
        settings = self.settings
        versions = contract_versions(
            settings.deal_stage_versions, settings.document_status_versions
        )
        cause = Cause(event.correlation_id, event.trace_headers)
        self.changes.append(change)
        step.from_status, step.to_status = change.entry.from_status, change.entry.to_status
        step.published_id = message_id = new_id()
        step.published = tuple(messages(change, [message_id], versions, cause))


class BookingRepository(Repository[BookingActor]):
    consumer = DEAL_BOOKINGS

    async def load(self, connection: Connection, ids: Collection[UUID]) -> list[BookingActor]:
        found = await bookings.load(connection, ids)
        return [BookingActor(each, found.get(each), self.settings) for each in ids]

    async def save(
        self, connection: Connection, actors: Sequence[BookingActor]
    ) -> dict[UUID, UUID | None]:
        lost: dict[UUID, UUID | None] = {}
        # One order for everyone, so that two writers cannot deadlock.
        for actor in sorted(actors, key=lambda actor: actor.id.int):
            if actor.row and not await bookings.save(connection, actor.row):
                lost[actor.id] = SYSTEM_USER_ID
                continue
            for change in actor.changes:
                await aggregates.add_entry(connection, actor.id, change.entry)
        return lost

    async def locked(self, connection: Connection, ids: Collection[UUID]) -> set[UUID]:
        return await locked_rows(connection, "deals", ids)

    def measure(
        self, telemetry: Telemetry, steps: Sequence[Step], duration_ms: float, now: datetime
    ) -> None:
        """The notifications and messenger consumers count the stage changes that this one makes."""
