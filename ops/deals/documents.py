"""The API of documents. A move gives the document, or raises `RefusedError` and leaves no trace."""

from datetime import datetime
from typing import TypeAlias
from uuid import UUID

from domain.deals import document as rules
from domain.deals.changes import Transition, checked_id
from domain.deals.deal import Deal
from domain.deals.document import Document, Permission
from domain.deals.enums import DocumentStatus, DocumentType
from domain.errors import RefusedError
from infra.clock import new_id
from ops.deals.lookup import load_deal, load_document
from ops.deals.producer import Producer
from persistence.database import Connection
from persistence.deals import aggregates
from persistence.deals.aggregates import DOCUMENTS

_Decided: TypeAlias = tuple[Transition[Document], int] | Document


class Documents:
    def __init__(self, producer: Producer) -> None:
        self._producer = producer

    async def request(
        self, deal_id: UUID, kind: DocumentType, by: UUID, document_id: UUID | None = None
    ) -> Document:
        """Safe to repeat, as `upload_new` is."""
        return await self._add(deal_id, kind, DocumentStatus.REQUESTED, by, document_id)

    async def upload_new(
        self, deal_id: UUID, kind: DocumentType, by: UUID, document_id: UUID | None = None
    ) -> Document:
        """A repeat gives the first call's document, and changes nothing.

        It is known by its `document_id`. With none, it is known by its type and its user, until
        the first is taken for review. So a second document of one type needs an id.
        """
        return await self._add(deal_id, kind, DocumentStatus.UPLOADED, by, document_id)

    async def upload(self, document_id: UUID, by: UUID) -> Document:
        """Upload what was requested, or replace a rejected document, once, with a new one."""

        async def decide(connection: Connection, now: datetime) -> _Decided:
            document, version = await load_document(connection, document_id)
            deal = await self._deal(connection, document.deal_id, by, Permission.MANAGE)
            for other in await DOCUMENTS.find(connection, deal.deal_id):
                if other.replaces == document_id and other.status is not DocumentStatus.REJECTED:
                    return other
            change = rules.upload(deal, document, new_id(), now, by)
            return change, version if change.after.document_id == document_id else 0

        return await self._producer.commit(decide)

    async def review(self, document_id: UUID, by: UUID) -> Document:
        return await self._advance(document_id, DocumentStatus.UNDER_REVIEW, by)

    async def accept(self, document_id: UUID, by: UUID) -> Document:
        return await self._advance(document_id, DocumentStatus.ACCEPTED, by)

    async def reject(self, document_id: UUID, reason: str | None, by: UUID) -> Document:
        return await self._advance(document_id, DocumentStatus.REJECTED, by, reason)

    async def _add(
        self,
        deal_id: UUID,
        kind: DocumentType,
        status: DocumentStatus,
        by: UUID,
        document_id: UUID | None,
    ) -> Document:
        make = rules.request if status is DocumentStatus.REQUESTED else rules.upload_new

        async def decide(connection: Connection, now: datetime) -> _Decided:
            deal = await self._deal(connection, deal_id, by, Permission.MANAGE)
            change = make(deal, checked_id(document_id or new_id(), "its id"), kind, now, by)
            if document_id is None:
                present = await DOCUMENTS.find(connection, deal_id)
                return rules.made_before(present, kind, status, by) or (change, 0)
            if (found := await DOCUMENTS.load(connection, document_id)) is None:
                return change, 0
            stored, _ = found
            if (stored.deal_id, stored.document_type) != (deal_id, kind):
                raise RefusedError(f"document {document_id} is of another deal or type")
            if stored.status is DocumentStatus.REQUESTED and status is DocumentStatus.UPLOADED:
                return rules.advance(stored, status, now, by), found[1]
            return stored

        return await self._producer.commit(decide)

    async def _deal(
        self, connection: Connection, deal_id: UUID, by: UUID, permission: Permission
    ) -> Deal:
        """It stays as it is until the commit, so that it cannot end while a document joins it."""
        await aggregates.hold_deal(connection, deal_id)
        deal, _ = await load_deal(connection, deal_id)
        if self._producer.settings.document_permissions:
            rules.require_permission(deal, by, permission)
        return deal

    async def _advance(
        self, document_id: UUID, status: DocumentStatus, by: UUID, reason: str | None = None
    ) -> Document:
        async def decide(connection: Connection, now: datetime) -> _Decided:
            document, version = await load_document(connection, document_id)
            await self._deal(connection, document.deal_id, by, Permission.REVIEW)
            return rules.advance(document, status, now, by, reason), version

        return await self._producer.commit(decide)
