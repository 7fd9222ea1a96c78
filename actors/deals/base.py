"""What the two consumers share: the tenant check, deliveries, and a versioned row per deal."""

from abc import abstractmethod
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, ClassVar, Generic
from uuid import UUID

import msgspec

from actors.deals.metrics import measure
from actors.shard.entity import EntityActor, Repository
from domain.deals.deliveries import Delivery
from domain.deals.enums import FINAL_STATUSES, brief
from domain.deals.events import DealCreated, DealStageChanged, DocumentStatusChanged
from domain.objects.property_object import SYSTEM_USER_ID
from domain.outcomes import ErrorCode, Outcome
from domain.steps import Origin, Step
from domain.wire.contracts import Event
from domain.wire.envelope import Envelope
from domain.wire.messages import Outgoing
from infra.clock import new_id
from infra.settings import Settings
from infra.telemetry import Telemetry
from persistence.database import Connection
from persistence.deals import deliveries, views
from persistence.deals.views import V


class DealActor(EntityActor, Generic[V]):
    """Even an unknown deal gets a row, whose version then guards the events that wait for it."""

    __slots__ = ("version", "view")

    not_found = ErrorCode.DEAL_NOT_FOUND
    noun = "deal"

    def __init__(self, deal_id: UUID, version: int, view: V, settings: Settings) -> None:
        super().__init__(deal_id, settings)
        self.version = version
        self.view = view

    @abstractmethod
    def apply(self, event: Event[Any]) -> tuple[Outcome, str, Sequence[Delivery]]:
        """Change the view by an event of the deal's own tenant; give the result and its reason."""

    def is_foreign(self, event: Event[Any]) -> bool:
        return self.view.tenant_id not in (None, event.payload.tenant_id)

    def handle(self, event: Event[Any], origin: Origin, note: str) -> None:
        if isinstance(event.payload, DealCreated) and not self.view.is_tenant_final:
            if self.is_foreign(event):
                self.view.forget()
            self.view.tenant_id, self.view.is_tenant_final = event.payload.tenant_id, True
        if self.is_foreign(event):
            reason = "its TenantId is not the deal's"
            step = self.add_step(event, origin, Outcome.DEAD_LETTERED, reason, note)
            step.code = ErrorCode.DEAL_TENANT_MISMATCH
            return
        payload = event.payload
        self.view.tenant_id = payload.tenant_id
        outcome, reason, results = self.apply(event)
        step = self.add_step(event, origin, outcome, reason, note)
        step.published = tuple(self._message(result, event) for result in results)
        if isinstance(payload, DealStageChanged | DocumentStatusChanged):
            step.from_status, step.to_status = brief(payload.from_status), brief(payload.to_status)
        if isinstance(payload, DealStageChanged) and payload.to_status in FINAL_STATUSES:
            self.view.has_ended = True

    def _message(self, delivery: Delivery, cause: Event[Any]) -> Outgoing:
        envelope = Envelope(
            message_id=new_id(),
            created_at=self.now,
            aggregate_id=self.id,
            aggregate_type="Deal",
            correlation_id=cause.correlation_id,
            payload=delivery,
        )
        key = str(delivery.addressee).encode()
        return Outgoing(delivery.topic, key, msgspec.json.encode(envelope), cause.trace_headers)


class DealRepository(Repository[DealActor[Any]]):
    actor: ClassVar[type[DealActor[Any]]]
    view: ClassVar[type[Any]]

    async def load(self, connection: Connection, ids: Collection[UUID]) -> list[DealActor[Any]]:
        found = await views.load(connection, self.consumer.name, ids, self.view)
        return [self.actor(deal_id, *row, self.settings) for deal_id, row in found.items()]

    async def save(
        self, connection: Connection, actors: Sequence[DealActor[Any]]
    ) -> dict[UUID, UUID | None]:
        rows = (views.StoredView(actor.id, actor.version, actor.view) for actor in actors)
        saved = await views.save(connection, self.consumer.name, rows)
        winners = [actor for actor in actors if actor.id in saved]
        for actor in winners:
            actor.version += 1
        # An actor's steps are those of this batch alone, so nothing is stored twice.
        await deliveries.add(
            connection,
            [(actor.id, each) for actor in winners for s in actor.steps for each in s.published],
        )
        return {actor.id: SYSTEM_USER_ID for actor in actors if actor.id not in saved}

    def measure(
        self, telemetry: Telemetry, steps: Sequence[Step], duration_ms: float, now: datetime
    ) -> None:
        measure(telemetry, self.consumer.name, steps, now)
