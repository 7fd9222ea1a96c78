"""The API of deals. A move gives the changed deal, or raises `RefusedError` and leaves no trace.

`by` is the user who makes the move; None is the system.
"""

from collections.abc import Callable
from datetime import datetime
from uuid import UUID

from msgspec.structs import replace

from domain.deals import deal as rules
from domain.deals.changes import Transition
from domain.deals.deal import NO_TERMS, Deal, PipelineStep, Terms
from domain.deals.endings import Money
from domain.deals.enums import FINAL_STATUSES, DealStatus
from domain.errors import RefusedError
from infra.clock import new_id
from infra.errors import UserError
from ops.deals import flats
from ops.deals.lookup import load_deal
from ops.deals.producer import Producer
from persistence.database import Connection
from persistence.deals.aggregates import DEALS
from persistence.objects import objects


class Deals:
    def __init__(self, producer: Producer) -> None:
        self._producer = producer

    async def create(
        self,
        *,
        object_id: UUID,
        investor_id: UUID,
        agent_id: UUID | None = None,
        tenant_id: UUID | None = None,
        terms: Terms = NO_TERMS,
        deal_id: UUID | None = None,
    ) -> Deal:
        """The tenant is the object's, and must be given only if the object is not imported."""

        async def decide(connection: Connection, now: datetime) -> tuple[Transition[Deal], int]:
            if deal_id and await DEALS.load(connection, deal_id):
                raise RefusedError(f"deal {deal_id} already exists")
            change = rules.create(
                deal_id or new_id(),
                now,
                tenant_id=await _tenant_of(connection, object_id, tenant_id),
                object_id=object_id,
                investor_id=investor_id,
                agent_id=agent_id,
                terms=terms,
            )
            return change, 0

        return await self._producer.commit(decide)

    async def engage(
        self,
        deal_id: UUID,
        *,
        sell_manager_id: UUID,
        intent_confirmed: bool,
        fixation_approved: bool,
        terms: Terms = NO_TERMS,
        by: UUID | None = None,
    ) -> Deal:
        return await self._change(
            deal_id,
            lambda deal, now: rules.engage(
                deal,
                now,
                by,
                sell_manager_id=sell_manager_id,
                intent_confirmed=intent_confirmed,
                fixation_approved=fixation_approved,
                terms=terms,
            ),
        )

    async def move(
        self,
        deal_id: UUID,
        step: PipelineStep,
        reason: str | None = None,
        by: UUID | None = None,
        price: Money | None = None,
    ) -> Deal:
        return await self._change(
            deal_id, lambda d, now: rules.move(d, now, by, step, reason, price)
        )

    async def book(self, deal_id: UUID, by: UUID | None = None) -> Deal:
        return await self._change(deal_id, lambda d, now: rules.book(d, now, by))

    async def return_to_application(self, deal_id: UUID, by: UUID | None = None) -> Deal:
        return await self._change(deal_id, lambda d, now: rules.return_to_application(d, now, by))

    async def start_sale(
        self, deal_id: UUID, terms: Terms = NO_TERMS, by: UUID | None = None
    ) -> Deal:
        return await self._change(deal_id, lambda d, now: rules.start_sale(d, now, by, terms))

    async def complete(self, deal_id: UUID, price: Money, by: UUID) -> Deal:
        return await self._change(deal_id, lambda d, now: rules.complete(d, now, by, price))

    async def cancel(self, deal_id: UUID, reason: str | None, by: UUID | None = None) -> Deal:
        return await self._change(deal_id, lambda d, now: rules.cancel(d, now, by, reason))

    async def _change(
        self, deal_id: UUID, move: Callable[[Deal, datetime], Transition[Deal]]
    ) -> Deal:
        async def decide(connection: Connection, now: datetime) -> tuple[Transition[Deal], int]:
            deal, version = await load_deal(connection, deal_id)
            change = move(deal, now)
            if change.after.status in FINAL_STATUSES and deal.status not in FINAL_STATUSES:
                is_sale = change.after.status is DealStatus.COMPLETED
                choose = flats.to_sell if is_sale else flats.to_release
                change = move(replace(deal, property_object_id=await choose(connection, deal)), now)
            return change, version

        return await self._producer.commit(decide)


async def _tenant_of(connection: Connection, object_id: UUID, claimed: UUID | None) -> UUID:
    for flat in await objects.load(connection, [object_id]):
        if claimed and claimed != flat.tenant_id:
            raise RefusedError(f"object {object_id} belongs to another tenant")
        return flat.tenant_id
    if claimed is None:
        raise UserError(f"There is no object {object_id}. Import it, or give its tenant.")
    return claimed
