"""A deal's state machine. Each move gives the change, or raises `RefusedError` with the cause."""

from collections.abc import Mapping
from datetime import datetime
from uuid import UUID, uuid5

from msgspec.structs import replace

from domain.deals.changes import Entry, Transition, checked_id, later_than
from domain.deals.endings import DealCancelledWithReason, Money
from domain.deals.enums import FINAL_STATUSES, DealStatus, Role, StepGroup
from domain.deals.events import DealCreated, DealMembersChanged, DealStageChanged, Member
from domain.errors import RefusedError
from domain.objects.crm_events import DealCompleted
from domain.text import checked_text
from domain.wire.contracts import Payload
from domain.wire.envelope import FrozenWire

MAX_NAME_CHARS = 100

STATUS_OF_GROUP = {
    StepGroup.APPLICATION: DealStatus.APPLICATION,
    StepGroup.BOOKING: DealStatus.BOOKING,
    StepGroup.CONTRACT: DealStatus.SALE,
    StepGroup.PAYMENT: DealStatus.SALE,
    StepGroup.REGISTRATION: DealStatus.SALE,
    StepGroup.COMPLETED: DealStatus.COMPLETED,
    StepGroup.CANCELLED: DealStatus.CANCELLED,
}


class PipelineStep(FrozenWire, frozen=True):
    """A column of a developer's board. Its name stays in the CRM; events carry its id."""

    group: StepGroup
    name: str

    @classmethod
    def of(cls, group: StepGroup, name: str | None = None) -> "PipelineStep":
        """Each group has a step of its own name."""
        if name is None:
            return cls(group, group.value)
        return cls(group, checked_text(name, "a step's name", MAX_NAME_CHARS))

    def id_for(self, tenant_id: UUID) -> UUID:
        return uuid5(tenant_id, str(self))

    def __str__(self) -> str:
        return f"{self.group}/{self.name}"


class Terms(FrozenWire, frozen=True):
    payment_method: str | None = None
    contract_type: str | None = None

    def __post_init__(self) -> None:
        if self.payment_method is not None:
            checked_text(self.payment_method, "a payment method", MAX_NAME_CHARS)
        if self.contract_type is not None:
            checked_text(self.contract_type, "a contract type", MAX_NAME_CHARS)

    def amended(self, by: "Terms") -> "Terms":
        return Terms(
            by.payment_method or self.payment_method, by.contract_type or self.contract_type
        )


NO_TERMS = Terms()


class Deal(FrozenWire, frozen=True, kw_only=True):
    deal_id: UUID
    tenant_id: UUID
    property_object_id: UUID
    status: DealStatus
    step: PipelineStep
    members: list[Member]
    terms: Terms
    cancel_reason: str | None = None
    updated_at: datetime

    def is_visible_to(self, developer_id: UUID) -> bool:
        """Only once engaged: a draft is private to its agent and investor, even if cancelled."""
        engaged = any(member.role == Role.SELL_MANAGER for member in self.members)
        return engaged and self.tenant_id == developer_id


def create(
    deal_id: UUID,
    now: datetime,
    *,
    tenant_id: UUID,
    object_id: UUID,
    investor_id: UUID,
    agent_id: UUID | None,
    terms: Terms,
) -> Transition[Deal]:
    members = [Member(checked_id(investor_id, "the investor"), Role.INVESTOR)]
    if agent_id:
        members.append(Member(checked_id(agent_id, "the agent"), Role.AGENT))
    deal = Deal(
        deal_id=checked_id(deal_id, "the deal's id"),
        tenant_id=checked_id(tenant_id, "the tenant"),
        property_object_id=checked_id(object_id, "the object"),
        status=DealStatus.DRAFT,
        step=PipelineStep.of(StepGroup.APPLICATION),
        members=members,
        terms=terms,
        updated_at=now,
    )
    entry = Entry(at=now, kind="DealCreated", to_status=deal.status, by_user_id=agent_id)
    return Transition(deal, entry, (DealCreated(deal_id, tenant_id, members),))


def engage(
    deal: Deal,
    now: datetime,
    by: UUID | None,
    *,
    sell_manager_id: UUID,
    intent_confirmed: bool,
    fixation_approved: bool,
    terms: Terms,
) -> Transition[Deal]:
    """From here on the developer sees the deal."""
    _require(deal, DealStatus.DRAFT, "engage the developer")
    terms = deal.terms.amended(terms)
    gate = {
        "the investor's confirmed intent": intent_confirmed,
        "an approved fixation": fixation_approved,
        "a payment method": terms.payment_method,
    }
    _require_all(gate, "engaging the developer")
    manager = Member(checked_id(sell_manager_id, "the sell manager"), Role.SELL_MANAGER)
    deal = replace(deal, terms=terms, members=[*deal.members, manager])
    joined = DealMembersChanged(deal.deal_id, deal.tenant_id, deal.members)
    return _also(_go(deal, deal.step, now, by), joined)


def move(
    deal: Deal,
    now: datetime,
    by: UUID | None,
    step: PipelineStep,
    reason: str | None = None,
    price: Money | None = None,
) -> Transition[Deal]:
    """Drag the deal to a step of any group. It needs what that group's status needs."""
    if reason is not None and step.group is not StepGroup.CANCELLED:
        raise RefusedError("only a move to Cancelled takes a reason")
    if price is not None and step.group is not StepGroup.COMPLETED:
        raise RefusedError("only a move to Completed takes a price")
    if step.group is StepGroup.CANCELLED:
        return cancel(deal, now, by, reason, step)
    require_open(deal)
    if deal.status is DealStatus.DRAFT:
        raise RefusedError("the deal is Draft: engage the developer first")
    if step.group is StepGroup.COMPLETED:
        if price is None:
            raise RefusedError("completing a deal needs its price")
        return complete(deal, now, by, price, step)
    if step == deal.step:
        raise RefusedError(f"the deal is already on the step {step}")
    if STATUS_OF_GROUP[step.group] is DealStatus.SALE:
        terms = deal.terms
        guard = {"a contract type": terms.contract_type, "a payment method": terms.payment_method}
        _require_all(guard, "starting the sale")
    return _go(deal, step, now, by)


def book(deal: Deal, now: datetime, by: UUID | None) -> Transition[Deal]:
    _require(deal, DealStatus.APPLICATION, "be booked")
    return move(deal, now, by, PipelineStep.of(StepGroup.BOOKING))


def return_to_application(deal: Deal, now: datetime, by: UUID | None) -> Transition[Deal]:
    _require(deal, DealStatus.BOOKING, "return to Application")
    return move(deal, now, by, PipelineStep.of(StepGroup.APPLICATION))


def start_sale(deal: Deal, now: datetime, by: UUID | None, terms: Terms) -> Transition[Deal]:
    _require(deal, DealStatus.BOOKING, "start the sale")
    deal = replace(deal, terms=deal.terms.amended(terms))
    return move(deal, now, by, PipelineStep.of(StepGroup.CONTRACT))


def complete(
    deal: Deal, now: datetime, by: UUID | None, price: Money, step: PipelineStep | None = None
) -> Transition[Deal]:
    _require(deal, DealStatus.SALE, "be completed")
    if not any(m.user_id == by and m.role == Role.SELL_MANAGER for m in deal.members):
        raise RefusedError(f"only the deal's sell manager can complete it, and {by} is not")
    change = _go(deal, step or PipelineStep.of(StepGroup.COMPLETED), now, by)
    ids = deal.deal_id, deal.tenant_id, deal.property_object_id
    return _also(change, DealCompleted(*ids, change.entry.at, price.sealed()))


def cancel(
    deal: Deal, now: datetime, by: UUID | None, reason: str | None, step: PipelineStep | None = None
) -> Transition[Deal]:
    """Cancelling a completed deal terminates its sale. The flat stays Sold until it is relisted."""
    if deal.status is not DealStatus.COMPLETED:
        require_open(deal)
    reason = checked_text(reason, "a reason for the cancellation")
    step = step or PipelineStep.of(StepGroup.CANCELLED)
    change = _go(replace(deal, cancel_reason=reason), step, now, by)
    ids = deal.deal_id, deal.tenant_id, deal.property_object_id
    return _also(change, DealCancelledWithReason(*ids, change.entry.at, reason))


def require_open(deal: Deal) -> None:
    if deal.status in FINAL_STATUSES:
        raise RefusedError(f"the deal is {deal.status}, which is final")


def _require(deal: Deal, status: DealStatus, action: str) -> None:
    if deal.status is not status:
        raise RefusedError(f"the deal is {deal.status}; only a deal in {status} can {action}")


def _require_all(conditions: Mapping[str, object], action: str) -> None:
    if missing := [name for name, met in conditions.items() if not met]:
        raise RefusedError(f"{action} needs {' and '.join(missing)}")


def _go(deal: Deal, step: PipelineStep, now: datetime, by: UUID | None) -> Transition[Deal]:
    at, status = later_than(deal.updated_at, now), STATUS_OF_GROUP[step.group]
    event = DealStageChanged(
        deal_id=deal.deal_id,
        tenant_id=deal.tenant_id,
        from_step_id=None if step == deal.step else deal.step.id_for(deal.tenant_id),
        to_step_id=step.id_for(deal.tenant_id),
        from_step_group=None if step.group is deal.step.group else deal.step.group,
        to_step_group=step.group,
        from_status=deal.status,
        to_status=status,
        changed_by_user_id=by and checked_id(by, "the user"),
        changed_at=at,
    )
    entry = Entry(
        at=at,
        kind="DealMovedToStep" if status is deal.status else "DealStatusChanged",
        from_status=deal.status,
        to_status=status,
        step=str(step),
        by_user_id=by,
    )
    return Transition(replace(deal, status=status, step=step, updated_at=at), entry, (event,))


def _also(change: Transition[Deal], event: Payload) -> Transition[Deal]:
    return Transition(change.after, change.entry, (*change.events, event))
