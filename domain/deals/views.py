"""What each consumer remembers of a deal."""

from datetime import datetime
from uuid import UUID

from msgspec import Struct

from domain.deals.enums import DocumentStatus, EnumValue, Role
from domain.deals.events import DealStageChanged, DocumentStatusChanged, Member

MAX_ANNOUNCEMENTS = 20

_STAGES: dict[EnumValue, int] = {
    DocumentStatus.REQUESTED: 0,
    DocumentStatus.UPLOADED: 1,
    DocumentStatus.UNDER_REVIEW: 2,
    DocumentStatus.ACCEPTED: 3,
    DocumentStatus.REJECTED: 3,
}


class View(Struct):
    tenant_id: UUID | None = None
    is_tenant_final: bool = False
    """Until the deal's creation is read, its tenant is only the word of the first event."""
    has_ended: bool = False

    def forget(self) -> None:
        """Drop what another tenant's events have said."""
        self.has_ended = False


class Chat(View):
    cards: int = 0


class Announcement(Struct):
    """A stage change, and who has been told of it."""

    message_id: UUID
    created_at: datetime
    change: DealStageChanged
    told: list[UUID] = []


class DocumentMark(Struct):
    """A document's newest ChangedAt, and the statuses that it took at that very instant."""

    changed_at: datetime
    statuses: list[EnumValue] = []

    def has_reached(self, status: EnumValue) -> bool:
        """An unknown status has no place in the order, so only a repeat of it is behind."""
        furthest = max((_STAGES.get(each, -1) for each in self.statuses), default=-1)
        return status in self.statuses or (status in _STAGES and _STAGES[status] <= furthest)


class Audience(View):
    members: list[Member] = []
    members_at: datetime | None = None
    announcements: list[Announcement] = []
    """The latest ones that a list of members still on its way could precede."""
    documents: dict[UUID, DocumentMark] = {}
    is_erased: bool = False
    """An event that was still on its way must not bring an erased reason back."""

    @property
    def everyone(self) -> list[UUID]:
        return list(dict.fromkeys(member.user_id for member in self.members))

    @property
    def investors(self) -> list[UUID]:
        return list(dict.fromkeys(m.user_id for m in self.members if m.role == Role.INVESTOR))

    def forget(self) -> None:
        super().forget()
        self.members, self.members_at, self.announcements, self.documents = [], None, [], {}

    def replace_members(self, members: list[Member], at: datetime) -> bool:
        """False if a newer list is already known."""
        if self.members_at and at < self.members_at:
            return False
        self.members, self.members_at = members, at
        self.announcements = [each for each in self.announcements if each.created_at >= at]
        return True

    def remember(self, announcement: Announcement) -> None:
        self.announcements = [*self.announcements, announcement][-MAX_ANNOUNCEMENTS:]

    def advance(self, change: DocumentStatusChanged) -> bool:
        """The monotonic guard. False if the document is already known to be there, or past it."""
        mark = self.documents.get(change.document_id)
        if mark is None or change.changed_at > mark.changed_at:
            mark = self.documents[change.document_id] = DocumentMark(change.changed_at)
        elif change.changed_at < mark.changed_at or mark.has_reached(change.to_status):
            return False
        mark.statuses.append(change.to_status)
        return True
