"""The CRM's contracts about deals and documents, and the groups that work on deals."""

from uuid import UUID

from domain.deals.deliveries import Card, Notification
from domain.deals.enums import (
    AnyDealStatus,
    AnyDocumentStatus,
    AnyDocumentType,
    AnyRole,
    AnyStepGroup,
    DealStatus,
    DocumentStatus,
    DocumentType,
    Role,
    StepGroup,
    brief,
    is_known,
    named,
)
from domain.objects.crm_events import BookingCreated, BookingExpired
from domain.outcomes import Caution
from domain.wire.contracts import Consumer, EnumNumbers, Payload
from domain.wire.envelope import Instant, Wire, real_id

_UNKNOWN = (Caution.UNKNOWN_ENUM,)


class Member(Wire):
    user_id: UUID
    role: AnyRole

    def __post_init__(self) -> None:
        real_id(self.user_id, "UserId")


class MemberList(Payload):
    has_enums = True

    members: list[Member]

    def name_enums(self, numbers: EnumNumbers) -> None:
        for member in self.members:
            member.role = named(member.role, Role, numbers)

    def cautions(self) -> tuple[Caution, ...]:
        return () if all(is_known(member.role, Role) for member in self.members) else _UNKNOWN


class DealCreated(MemberList):
    """A deal and its first members."""

    topic = "pin.crm.deal-created.v1"
    event_type = "DealCreatedEvent"


class DealMembersChanged(MemberList):
    """The deal's full list of members. The newest CreatedAt wins."""

    topic = "pin.crm.deal-members-changed.v1"
    event_type = "DealMembersChangedEvent"


class DealStageChanged(Payload, kw_only=True):
    """FromStepId is null if the step stayed, and FromStepGroup if the group did."""

    topic = "pin.crm.deal-stage-changed.v1"
    event_type = "DealStageChangedEvent"
    has_enums = True

    from_step_id: UUID | None = None
    to_step_id: UUID
    from_step_group: AnyStepGroup | None = None
    to_step_group: AnyStepGroup
    from_status: AnyDealStatus
    to_status: AnyDealStatus
    changed_by_user_id: UUID | None = None
    changed_at: Instant

    def __post_init__(self) -> None:
        # All zeros is how .NET writes an id that was never set.
        if self.from_step_id and not self.from_step_id.int:
            self.from_step_id = None
        if self.changed_by_user_id and not self.changed_by_user_id.int:
            self.changed_by_user_id = None

    def name_enums(self, numbers: EnumNumbers) -> None:
        if self.from_step_group is not None:
            self.from_step_group = named(self.from_step_group, StepGroup, numbers)
        self.to_step_group = named(self.to_step_group, StepGroup, numbers)
        self.from_status = named(self.from_status, DealStatus, numbers)
        self.to_status = named(self.to_status, DealStatus, numbers)

    @property
    def is_understood(self) -> bool:
        return (
            (self.from_step_group is None or is_known(self.from_step_group, StepGroup))
            and is_known(self.to_step_group, StepGroup)
            and is_known(self.from_status, DealStatus)
            and is_known(self.to_status, DealStatus)
        )

    def cautions(self) -> tuple[Caution, ...]:
        return () if self.is_understood else _UNKNOWN

    def log_fields(self) -> dict[str, object]:
        return {
            "FromStepGroup": None if self.from_step_group is None else brief(self.from_step_group),
            "ToStepGroup": brief(self.to_step_group),
            "FromStatus": brief(self.from_status),
            "ToStatus": brief(self.to_status),
            "ChangedByUserId": self.changed_by_user_id,
            "ChangedAt": self.changed_at,
        }


class DocumentStatusChanged(Payload, kw_only=True):
    """RejectReason is set when ToStatus is Rejected, and only then."""

    topic = "pin.crm.document-status-changed.v1"
    event_type = "DocumentStatusChangedEvent"
    has_enums = True

    document_id: UUID
    document_type: AnyDocumentType
    from_status: AnyDocumentStatus
    to_status: AnyDocumentStatus
    reject_reason: str | None = None
    changed_by_user_id: UUID
    changed_at: Instant

    def name_enums(self, numbers: EnumNumbers) -> None:
        self.document_type = named(self.document_type, DocumentType, numbers)
        self.from_status = named(self.from_status, DocumentStatus, numbers)
        self.to_status = named(self.to_status, DocumentStatus, numbers)

    @property
    def is_understood(self) -> bool:
        return (
            is_known(self.document_type, DocumentType)
            and is_known(self.from_status, DocumentStatus)
            and is_known(self.to_status, DocumentStatus)
        )

    @property
    def is_rejection(self) -> bool:
        return self.to_status == DocumentStatus.REJECTED

    def cautions(self) -> tuple[Caution, ...]:
        lacks_reason = self.is_rejection and not (self.reject_reason or "").strip()
        return (() if self.is_understood else _UNKNOWN) + (
            (Caution.UNREADABLE_FIELD,) if lacks_reason else ()
        )

    def log_fields(self) -> dict[str, object]:
        return {
            "DocumentId": self.document_id,
            "DocumentType": brief(self.document_type),
            "FromStatus": brief(self.from_status),
            # The reason is free text, and may name a person.
            "ToStatus": "Rejected(reason=***)" if self.is_rejection else brief(self.to_status),
            "ChangedByUserId": self.changed_by_user_id,
            "ChangedAt": self.changed_at,
        }


class DocumentRequested(Payload, kw_only=True):
    """Someone has asked for a document. Its later statuses are document-status-changed events."""

    topic = "pin.crm.document-requested.v1"
    event_type = "DocumentRequestedEvent"
    has_enums = True

    document_id: UUID
    document_type: AnyDocumentType
    requested_by_user_id: UUID
    requested_at: Instant

    def name_enums(self, numbers: EnumNumbers) -> None:
        self.document_type = named(self.document_type, DocumentType, numbers)

    def cautions(self) -> tuple[Caution, ...]:
        return () if is_known(self.document_type, DocumentType) else _UNKNOWN

    def log_fields(self) -> dict[str, object]:
        return {
            "DocumentId": self.document_id,
            "DocumentType": brief(self.document_type),
            "RequestedByUserId": self.requested_by_user_id,
            "RequestedAt": self.requested_at,
        }

    def as_status(self) -> DocumentStatusChanged:
        """The document's first status, for the guard and the texts that all its statuses share."""
        return DocumentStatusChanged(
            deal_id=self.deal_id,
            tenant_id=self.tenant_id,
            document_id=self.document_id,
            document_type=self.document_type,
            from_status=DocumentStatus.REQUESTED,
            to_status=DocumentStatus.REQUESTED,
            changed_by_user_id=self.requested_by_user_id,
            changed_at=self.requested_at,
        )


NOTIFICATIONS = Consumer(
    name="notifications",
    group="pin-notifications-crm-deals",
    output_topic=Notification.topic,
    dlq_topic="pin.notifications.crm-deals-dlq.v1",
    contracts=(
        DealCreated,
        DealMembersChanged,
        DealStageChanged,
        DocumentStatusChanged,
        DocumentRequested,
    ),
    entity_field="deal_id",
)

MESSENGER = Consumer(
    name="messenger",
    group="pin-messenger-crm-deal-stage",
    output_topic=Card.topic,
    dlq_topic="pin.messenger.crm-deal-stage-dlq.v1",
    contracts=(DealCreated, DealStageChanged),
    entity_field="deal_id",
)

DEAL_BOOKINGS = Consumer(
    name="deals",
    group="pin-crm-deal-bookings",
    output_topic=DealStageChanged.topic,
    dlq_topic="pin.crm.deal-bookings-dlq.v1",
    contracts=(BookingCreated, BookingExpired),
    entity_field="deal_id",
)
