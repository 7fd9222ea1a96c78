"""The messenger consumer: one system card in a deal's chat for each change of its stage."""

from collections.abc import Sequence
from typing import Any

from actors.deals.base import DealActor, DealRepository
from domain.deals.deliveries import Card
from domain.deals.events import MESSENGER, DealStageChanged
from domain.deals.texts import stage_text
from domain.deals.views import Chat
from domain.outcomes import Outcome
from domain.wire.contracts import Event


class ChatActor(DealActor[Chat]):
    __slots__ = ()

    def is_ready_for(self, event: Event[Any]) -> bool:
        """A card needs nothing but its own event."""
        return True

    def apply(self, event: Event[Any]) -> tuple[Outcome, str, Sequence[Card]]:
        change = event.payload
        if not isinstance(change, DealStageChanged):
            return Outcome.APPLIED, "the deal's tenant is known", ()
        self.view.cards += 1
        card = Card(
            deal_id=self.id,
            tenant_id=change.tenant_id,
            source_message_id=event.message_id,
            changed_at=change.changed_at,
            to_status=change.to_status,
            text=stage_text(change),
            sequence=self.view.cards,
            to_step_group=change.to_step_group,
            changed_by_user_id=change.changed_by_user_id,
        )
        return Outcome.APPLIED, "", (card,)


class MessengerRepository(DealRepository):
    consumer = MESSENGER
    actor = ChatActor
    view = Chat
