"""The notifications consumer: stage changes go to a deal's members, documents to its investor."""

from collections.abc import Collection, Sequence
from typing import Any
from uuid import UUID

from msgspec.structs import replace

from actors.deals.base import DealActor, DealRepository
from domain.deals.deliveries import Notification
from domain.deals.enums import Role, is_known, named
from domain.deals.events import (
    NOTIFICATIONS,
    DealStageChanged,
    DocumentRequested,
    DocumentStatusChanged,
    MemberList,
)
from domain.deals.texts import document_text, stage_text
from domain.deals.views import Announcement, Audience
from domain.outcomes import Outcome
from domain.wire.contracts import Event
from infra.layouts import input_layout
from persistence.database import Connection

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
        if isinstance(event.payload, DocumentStatusChanged | DocumentRequested):
            return bool(self.view.investors)
        return bool(self.view.members)

    def what_is_unknown(self) -> str:
        if all(is_known(member.role, Role) for member in self.view.members):
            return super().what_is_unknown()
        return "a member's Role is a number or unknown: name it under [enums.Role] in the layout"

    def apply(self, event: Event[Any]) -> _Result:
        if isinstance(event.payload, DealStageChanged):
            return self._stage_changed(event)
        if isinstance(event.payload, DocumentStatusChanged):
            return self._document_changed(event.payload, event.message_id)
        if isinstance(event.payload, DocumentRequested):
            return self._document_changed(event.payload.as_status(), event.message_id)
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

    def _document_changed(self, change: DocumentStatusChanged, message_id: UUID) -> _Result:
        if not self.view.advance(change):
            return Outcome.SKIPPED_STALE, "the document has this status or a newer one", ()
        if self.view.is_erased:
            change = replace(change, reject_reason=None)
        notifications = [
            Notification(
                deal_id=self.id,
                tenant_id=change.tenant_id,
                source_message_id=message_id,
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

    async def load(self, connection: Connection, ids: Collection[UUID]) -> list[DealActor[Any]]:
        """A role that was stored as a number takes the name that the layout has given it since."""
        actors, numbers = await super().load(connection, ids), input_layout(self.settings).enums
        for member in (member for actor in actors for member in actor.view.members):
            member.role = named(member.role, Role, numbers)
        return actors
