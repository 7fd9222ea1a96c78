"""A document's state machine. Each move gives the change, or raises `RefusedError`."""

from collections.abc import Iterable
from datetime import datetime
from enum import StrEnum
from uuid import UUID

from msgspec.structs import replace

from domain.deals.changes import Entry, Transition, checked_id, later_than
from domain.deals.deal import Deal, require_open
from domain.deals.enums import DocumentStatus, DocumentType, Role
from domain.deals.events import DocumentRequested, DocumentStatusChanged
from domain.errors import RefusedError
from domain.text import checked_text
from domain.wire.envelope import FrozenWire

# Each status, and the only one that it can follow. Accepted and Rejected lead nowhere.
_FOLLOWS = {
    DocumentStatus.UPLOADED: DocumentStatus.REQUESTED,
    DocumentStatus.UNDER_REVIEW: DocumentStatus.UPLOADED,
    DocumentStatus.ACCEPTED: DocumentStatus.UNDER_REVIEW,
    DocumentStatus.REJECTED: DocumentStatus.UNDER_REVIEW,
}


class Permission(StrEnum):
    MANAGE = "crm.deal-documents.manage"
    """To request and upload. Every member of the deal has it."""
    REVIEW = "crm.deal-documents.review"
    """To take for review, accept and reject. The deal's sell manager has it."""


def require_permission(deal: Deal, user_id: UUID, permission: Permission) -> None:
    roles = [member.role for member in deal.members if member.user_id == user_id]
    if not roles or (permission is Permission.REVIEW and Role.SELL_MANAGER not in roles):
        needed = "its sell manager" if permission is Permission.REVIEW else "a member"
        raise RefusedError(f"{user_id} lacks {permission} on this deal, which needs {needed}")


class Document(FrozenWire, frozen=True, kw_only=True):
    document_id: UUID
    deal_id: UUID
    tenant_id: UUID
    document_type: DocumentType
    status: DocumentStatus
    reject_reason: str | None = None
    replaces: UUID | None = None
    """The rejected document in whose place it was uploaded."""
    added_by_user_id: UUID | None = None
    """Who requested it, or uploaded it unasked."""
    updated_at: datetime


def request(
    deal: Deal, document_id: UUID, kind: DocumentType, now: datetime, by: UUID
) -> Transition[Document]:
    """A request is no change of status, and has an event of its own."""
    require_open(deal)
    document = Document(
        document_id=document_id,
        deal_id=deal.deal_id,
        tenant_id=deal.tenant_id,
        document_type=kind,
        status=DocumentStatus.REQUESTED,
        added_by_user_id=by,
        updated_at=now,
    )
    event = DocumentRequested(
        deal_id=deal.deal_id,
        tenant_id=deal.tenant_id,
        document_id=document_id,
        document_type=kind,
        requested_by_user_id=by,
        requested_at=now,
    )
    return Transition(document, _entry(document, "DocumentRequested", None, by), (event,))


def upload_new(
    deal: Deal, document_id: UUID, kind: DocumentType, now: datetime, by: UUID
) -> Transition[Document]:
    """An upload that nobody requested. FromStatus is required, so it reads Requested."""
    requested = request(deal, document_id, kind, now, by).after
    return advance(requested, DocumentStatus.UPLOADED, now, by)


def upload(
    deal: Deal, document: Document, new_id: UUID, now: datetime, by: UUID
) -> Transition[Document]:
    """A rejected document stays as it is: its replacement is a new one, with `new_id`."""
    require_open(deal)
    if document.status is DocumentStatus.REJECTED:
        requested = request(deal, new_id, document.document_type, now, by).after
        document = replace(requested, replaces=document.document_id)
    return advance(document, DocumentStatus.UPLOADED, now, by)


def made_before(
    documents: Iterable[Document], kind: DocumentType, status: DocumentStatus, by: UUID
) -> Document | None:
    """What the same request or upload has made already, if nothing has happened to it since."""
    wanted = kind, status, by
    return next(
        (d for d in documents if (d.document_type, d.status, d.added_by_user_id) == wanted), None
    )


def advance(
    document: Document, status: DocumentStatus, now: datetime, by: UUID, reason: str | None = None
) -> Transition[Document]:
    if document.status is not _FOLLOWS[status]:
        raise RefusedError(
            f"the document is {document.status}; "
            f"only one that is {_FOLLOWS[status]} can become {status}"
        )
    rejected = status is DocumentStatus.REJECTED
    after = replace(
        document,
        status=status,
        reject_reason=checked_text(reason, "a reason for the rejection") if rejected else None,
        updated_at=later_than(document.updated_at, now),
    )
    event = DocumentStatusChanged(
        deal_id=after.deal_id,
        tenant_id=after.tenant_id,
        document_id=after.document_id,
        document_type=after.document_type,
        from_status=document.status,
        to_status=status,
        reject_reason=after.reject_reason,
        changed_by_user_id=by,
        changed_at=after.updated_at,
    )
    return Transition(after, _entry(after, "DocumentStatusChanged", document.status, by), (event,))


def _entry(document: Document, kind: str, from_status: str | None, by: UUID) -> Entry:
    return Entry(
        at=document.updated_at,
        kind=kind,
        document_id=document.document_id,
        from_status=from_status,
        to_status=document.status,
        by_user_id=checked_id(by, "the user"),
    )
