"""The notifications consumer: stage changes go to a deal's members, documents to its investor."""

from collections.abc import Sequence
from typing import Any

from actors.deals.base import DealActor, DealRepository
from domain.contracts import Event
from domain.deals.deliveries import Notification
from domain.deals.events import NOTIFICATIONS, DealStageChanged, DocumentStatusChanged, MemberList
from domain.deals.texts import document_text, stage_text
from domain.deals.views import Announcement, Audience
from domain.outcomes import Outcome

_Result = tuple[Outcome, str, Sequence[Notification]]


class AudienceActor(DealActor[Audience]):
    __slots__ = ()

    noun = "recipient"

    @property
    def weight(self) -> int:
        view = self.view
        return super().weight + len(view.announcements) + len(view.members) + len(view.documents)

    def is_ready_for(self, event: Event[Any]) -> bool:
        """An event with nobody to tell waits: the list that names them may be on its way."""
        if isinstance(event.payload, MemberList) or self.is_foreign(event):
            return True
        if isinstance(event.payload, DocumentStatusChanged):
            return bool(self.view.investors)
        return bool(self.view.members)

    def apply(self, event: Event[Any]) -> _Result:
        if isinstance(event.payload, DealStageChanged):
            return self._stage_changed(event)
        if isinstance(event.payload, DocumentStatusChanged):
            return self._document_changed(event)
        return self._members_changed(event)

    def _members_changed(self, event: Event[MemberList]) -> _Result:
        if not self.view.replace_members(event.payload.members, event.created_at):
            return Outcome.SKIPPED_STALE, "a newer list of members is known", ()
        # Engaging a developer adds its manager and changes the stage on two unordered topics.
        missed = [each for past in self.view.announcements for each in self._announce(past)]
        reason = "new members were told of stage changes that overtook this list" if missed else ""
        return Outcome.APPLIED, reason, missed

    def _stage_changed(self, event: Event[DealStageChanged]) -> _Result:
        announcement = Announcement(event.message_id, event.created_at, event.payload)
        self.view.remember(announcement)
        return Outcome.APPLIED, "", self._announce(announcement)

    def _announce(self, announcement: Announcement) -> list[Notification]:
        change, told = announcement.change, set(announcement.told)
        recipients = [user_id for user_id in self.view.everyone if user_id not in told]
        announcement.told += recipients
        return [
            Notification(
                deal_id=self.id,
                tenant_id=change.tenant_id,
                source_message_id=announcement.message_id,
                changed_at=change.changed_at,
                to_status=change.to_status,
                text=stage_text(change),
                recipient_user_id=user_id,
                to_step_group=change.to_step_group,
            )
            for user_id in recipients
        ]

    def _document_changed(self, event: Event[DocumentStatusChanged]) -> _Result:
        change = event.payload
        if not self.view.advance(change):
            return Outcome.SKIPPED_STALE, "the document has this status or a newer one", ()
        notifications = [
            Notification(
                deal_id=self.id,
                tenant_id=change.tenant_id,
                source_message_id=event.message_id,
                changed_at=change.changed_at,
                to_status=change.to_status,
                text=document_text(change),
                recipient_user_id=user_id,
                document_id=change.document_id,
                document_type=change.document_type,
            )
            for user_id in self.view.investors
        ]
        return Outcome.APPLIED, "", notifications


class NotificationsRepository(DealRepository):
    consumer = NOTIFICATIONS
    actor = AudienceActor
    view = Audience
