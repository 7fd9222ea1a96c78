"""The API of documents. A move gives the document, or raises `RefusedError` and leaves no trace."""

from datetime import datetime
from typing import TypeAlias
from uuid import UUID

from domain.deals import document as rules
from domain.deals.changes import Change
from domain.deals.deal import Deal
from domain.deals.document import Document, Permission
from domain.deals.enums import DocumentStatus, DocumentType
from infra.clock import new_id
from ops.deals.lookup import load_deal, load_document
from ops.deals.producer import Producer
from persistence.database import Connection
from persistence.deals import aggregates

_Decided: TypeAlias = tuple[Change[Document], int]


class Documents:
    def __init__(self, producer: Producer) -> None:
        self._producer = producer

    async def request(self, deal_id: UUID, kind: DocumentType, by: UUID) -> Document:
        async def decide(connection: Connection, now: datetime) -> _Decided:
            deal = await self._deal(connection, deal_id, by, Permission.MANAGE)
            return rules.request(deal, new_id(), kind, now, by), 0

        return await self._producer.commit(decide)

    async def upload_new(self, deal_id: UUID, kind: DocumentType, by: UUID) -> Document:
        async def decide(connection: Connection, now: datetime) -> _Decided:
            deal = await self._deal(connection, deal_id, by, Permission.MANAGE)
            return rules.upload_new(deal, new_id(), kind, now, by), 0

        return await self._producer.commit(decide)

    async def upload(self, document_id: UUID, by: UUID) -> Document:
        """Upload what was requested, or replace a rejected document with a new one."""

        async def decide(connection: Connection, now: datetime) -> _Decided:
            document, version = await load_document(connection, document_id)
            deal = await self._deal(connection, document.deal_id, by, Permission.MANAGE)
            change = rules.upload(deal, document, new_id(), now, by)
            return change, version if change.after.document_id == document_id else 0

        return await self._producer.commit(decide)

    async def review(self, document_id: UUID, by: UUID) -> Document:
        return await self._advance(document_id, DocumentStatus.UNDER_REVIEW, by)

    async def accept(self, document_id: UUID, by: UUID) -> Document:
        return await self._advance(document_id, DocumentStatus.ACCEPTED, by)

    async def reject(self, document_id: UUID, reason: str | None, by: UUID) -> Document:
        return await self._advance(document_id, DocumentStatus.REJECTED, by, reason)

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
