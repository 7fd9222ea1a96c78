"""What the two consumers produce for a delivery service: notifications and chat cards."""

from typing import ClassVar
from uuid import UUID

from domain.deals.enums import EnumValue
from domain.wire.envelope import Instant, Wire


class Delivery(Wire, kw_only=True):
    topic: ClassVar[str]

    deal_id: UUID
    tenant_id: UUID
    source_message_id: UUID
    changed_at: Instant
    to_status: EnumValue
    text: str

    @property
    def addressee(self) -> UUID:
        """The Kafka key: one addressee's deliveries stay in order."""
        return self.deal_id


class Notification(Delivery, kw_only=True):
    """A stage change sets ToStepGroup; a document's status sets DocumentId and DocumentType."""

    topic = "pin.notifications.notification-created.v1"

    recipient_user_id: UUID
    to_step_group: EnumValue | None = None
    document_id: UUID | None = None
    document_type: EnumValue | None = None

    @property
    def addressee(self) -> UUID:
        return self.recipient_user_id


class Card(Delivery, kw_only=True):
    """A system card in a deal's chat. Sequence counts the deal's cards from 1, without gaps."""

    topic = "pin.messenger.deal-card-created.v1"

    sequence: int
    to_step_group: EnumValue
    changed_by_user_id: UUID | None
