"""Erasing the free text of an ended deal, wherever this database has it."""

from uuid import UUID

from domain.deals.changes import Entry, later_than
from domain.deals.deal import Deal
from domain.deals.enums import FINAL_STATUSES
from domain.deals.erasure import erased_deal, erased_document
from domain.deals.events import DEAL_BOOKINGS, NOTIFICATIONS
from domain.deals.views import Audience
from domain.edits import Action
from domain.errors import RefusedError
from domain.wire.envelope import Wire
from infra.clock import utc_now
from ops.deals.lookup import load_document, unknown_deal
from ops.editor import Editor, checked_reason
from persistence.database import Connection, Database
from persistence.deals import aggregates, erasure, views
from persistence.deals.aggregates import DEALS, DOCUMENTS
from persistence.events import edit_log, history

_LETTERS_NAMED = 20


class Erased(Wire):
    """How many rows of each kind had text."""

    deal_id: UUID
    deals: int = 0
    documents: int = 0
    timeline_entries: int = 0
    notifications: int = 0
    dead_letters: int = 0
    unsent_messages: int = 0


async def erase(database: Database, deal_id: UUID, editor: Editor, reason: str) -> Erased:
    """All or nothing. The deal may be one that only the notifications consumer knows."""
    reason, erased = checked_reason(reason), Erased(deal_id)
    async with database.transaction() as connection:
        await aggregates.hold_deal(connection, deal_id)
        kept = await DEALS.load(connection, deal_id)
        audience = await _stop_quoting(connection, deal_id)
        has_ended = kept[0].status in FINAL_STATUSES if kept else audience.has_ended
        if not has_ended and (kept or audience.tenant_id):
            raise RefusedError("the deal has not ended; complete or cancel it first")
        await _require_settled(connection, deal_id)
        if kept:
            await _erase_own_rows(connection, *kept, erased)
            await aggregates.add_entry(connection, deal_id, _entry(kept[0], editor, reason))
        erased.notifications = await erasure.erase_notifications(connection, deal_id)
        erased.dead_letters = await erasure.erase_letters(connection, deal_id)
        erased.unsent_messages = await erasure.erase_unsent(connection, deal_id)
        if not has_ended and erased == Erased(deal_id):
            raise unknown_deal(deal_id)
        notes = [editor.note(Action.ERASE, reason, deal_id, deal_id)]
        await history.add(connection, DEAL_BOOKINGS.name, notes)
        await edit_log.add(connection, DEAL_BOOKINGS.name, notes)
    return erased


async def _stop_quoting(connection: Connection, deal_id: UUID) -> Audience:
    """The new version also makes a shard that has quoted a reason meanwhile decide again."""
    found = await views.load(connection, NOTIFICATIONS.name, [deal_id], Audience)
    version, audience = found[deal_id]
    audience.is_erased = True
    if not await views.save(
        connection, NOTIFICATIONS.name, [views.StoredView(deal_id, version, audience)]
    ):
        raise RefusedError("an event of the deal has just been applied; try again")
    return audience


async def _require_settled(connection: Connection, deal_id: UUID) -> None:
    """An event that may yet apply needs its bytes, and its fate is not an erasure's to decide."""
    if ids := await erasure.open_letter_ids(connection, deal_id):
        listed = " ".join(map(str, ids[:_LETTERS_NAMED]))
        raise RefusedError(
            f"the deal has open dead letters; `chessboard dlq replay {listed}` or "
            f"`chessboard dlq discard {listed}` closes them"
        )
    if await erasure.has_waiting_events(connection, deal_id):
        raise RefusedError("an event of the deal is waiting to be applied; try again later")


async def _erase_own_rows(connection: Connection, deal: Deal, version: int, erased: Erased) -> None:
    """The deal is held, so no save can lose."""
    if erased_deal(deal) != deal:
        erased.deals = int(await DEALS.save(connection, deal.deal_id, erased_deal(deal), version))
    for listed in await DOCUMENTS.find(connection, deal.deal_id):
        if (document := erased_document(listed)) != listed:
            _, version = await load_document(connection, listed.document_id)
            erased.documents += await DOCUMENTS.save(
                connection, document.document_id, document, version
            )
    erased.timeline_entries = await erasure.erase_step_names(connection, deal.deal_id)


def _entry(deal: Deal, editor: Editor, reason: str) -> Entry:
    return Entry(
        at=later_than(deal.updated_at, utc_now()),
        kind="DealErased",
        to_status=deal.status,
        by_user_id=editor.user_id,
        author=editor.name,
        reason=reason,
    )
