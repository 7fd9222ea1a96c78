"""Reading a deal or a document that a person named, and that may not exist."""

from uuid import UUID

from domain.deals.changes import Entry
from domain.deals.deal import Deal
from domain.deals.document import Document
from infra.errors import UserError
from persistence.database import Connection
from persistence.deals import aggregates
from persistence.deals.aggregates import DEALS, DOCUMENTS


async def load_deal(connection: Connection, deal_id: UUID) -> tuple[Deal, int]:
    if found := await DEALS.load(connection, deal_id):
        return found
    raise unknown_deal(deal_id)


def unknown_deal(deal_id: UUID) -> UserError:
    return UserError(f"There is no deal {deal_id}. `chessboard deals list` shows the deals.")


async def load_document(connection: Connection, document_id: UUID) -> tuple[Document, int]:
    if found := await DOCUMENTS.load(connection, document_id):
        return found
    raise UserError(f"There is no document {document_id}. See `chessboard documents list`.")


async def load_timeline(connection: Connection, deal_id: UUID) -> list[Entry]:
    await load_deal(connection, deal_id)
    return await aggregates.timeline(connection, deal_id)
