"""What needs a person about particular flats: concerns, dead letters, and unknown objects."""

from collections.abc import AsyncIterator, Sequence
from typing import cast
from uuid import UUID

from domain.objects.crm_events import CHESSBOARD
from domain.objects.reasons import OF_PEOPLE
from domain.outcomes import Caution
from domain.state import Status
from ops.dlq.advice import cause_in_words
from ops.health import rollback_items
from ops.health.item import PERSON, RECONCILE, Item, counted
from ops.objects.naming import full_name
from persistence.database import Connection
from persistence.events import concerns
from persistence.events.concerns import Concern
from persistence.views import letter_views, object_views

_CONCERNS_OF_A_KIND = 10
_FLATS_NAMED = 3
_LETTERS = "Dead letters are piling up"
_SALES: dict[str, tuple[str, str, str]] = {
    Caution.SALE_TERMINATED: (
        "The CRM cancelled deal {deal}, which may have bought {flat}. It stays Sold. Relist it if "
        "the CRM has no other buyer and the developer wants it back on sale. Otherwise "
        "acknowledge this.",
        "the sale was terminated",
        "it stays sold",
    ),
    Caution.SECOND_SALE: (
        "The CRM sold {flat} a second time, to deal {deal}. Relist it if the first sale was "
        "undone: it then stays Sold, to this deal. Otherwise acknowledge this, once the CRM's team "
        "has undone the second.",
        "the first sale was undone",
        "the second sale was undone",
    ),
}


async def about(connection: Connection, object_id: UUID) -> list[Item]:
    """One object's concerns."""
    own = await concerns.of_object(connection, object_id)
    return [await _concern(connection, each) for each in own]


async def dead_letters(connection: Connection) -> AsyncIterator[Item]:
    for cause in await letter_views.causes(connection, letter_views.Filter()):
        wanted = letter_views.Filter(consumer=cause.consumer, codes=[cause.error_code])
        oldest = await letter_views.letters(connection, wanted, limit=_FLATS_NAMED)
        ids = [each.property_object_id for each in oldest if each.property_object_id]
        whose = "" if cause.consumer == CHESSBOARD.name else f" of {cause.consumer}"
        subject = f" about {await _flats(connection, ids, cause.entities)}" if ids else whose
        text = f"{counted(cause.count, 'dead letter')}{subject}: {cause_in_words(cause)}."
        command = f"chessboard dlq list --consumer {cause.consumer} --code {cause.error_code}"
        if len(oldest) == 1:
            command = f"chessboard dlq show {oldest[0].id}"
        flat = ids[0] if ids and cause.entities == 1 else None
        yield Item("dead-letters", text, command, _LETTERS, None, flat)


async def doubts(connection: Connection) -> AsyncIterator[Item]:
    ids, count = await letter_views.doubted_objects(connection, _FLATS_NAMED)
    if ids:
        text = (
            f"Dead letters that may be about a hold or a sale keep {counted(count, 'object')} off "
            f"sale: {await _flats(connection, ids, count)}. A replay, a correction, a "
            "reconciliation or a discard closes such a letter."
        )
        flat = ids[0] if count == 1 else None
        command = f"chessboard dlq list {f'--object {flat}' if flat else '--group'}"
        yield Item("doubt", text, command, _LETTERS, None, flat)


async def unknown_objects(connection: Connection) -> AsyncIterator[Item]:
    ids, count = await letter_views.awaited_objects(connection, _FLATS_NAMED)
    if ids:
        text = f"Events wait for what was never imported: {await _flats(connection, ids, count)}."
        flat = ids[0] if count == 1 else None
        yield Item("unknown-objects", text, "chessboard objects import FILE", PERSON, None, flat)


async def open_concerns(connection: Connection) -> AsyncIterator[Item]:
    found = await concerns.open_concerns(connection)
    for kind in dict.fromkeys(each.kind for each in found):
        alike = [each for each in found if each.kind == kind]
        for each in alike[:_CONCERNS_OF_A_KIND]:
            yield (item := await _concern(connection, each))
        if rest := alike[_CONCERNS_OF_A_KIND:]:
            text = f"And {len(rest):,} more of the kind {kind}."
            yield Item(kind, text, "chessboard concerns list", item.runbook)


async def _concern(connection: Connection, concern: Concern) -> Item:
    kind, ack = concern.kind, f"chessboard concerns ack {concern.id} --reason"
    if kind in _SALES:
        (text, undone, stands), flat = _SALES[kind], cast(UUID, concern.property_object_id)
        text = text.format(deal=concern.deal_id, flat=await _flats(connection, [flat], 1))
        relist = f'chessboard objects relist {flat} --reason "{undone}"'
        return Item(kind, text, relist, PERSON, f'{ack} "{stands}"', flat)
    if kind == Caution.LIST_DISAGREES:
        return await _list_disagrees(connection, concern, ack)
    if kind == concerns.GAP:
        text = (
            f"Kafka lost events before they were read. {concern.detail} Reconcile with a newer "
            "export of the CRM. Otherwise, if the CRM has sent them again, acknowledge this."
        )
        return Item(kind, text, RECONCILE, "Offsets were lost", f'{ack} "they were sent again"')
    return await rollback_items.of_concern(connection, concern, ack)


async def _list_disagrees(connection: Connection, concern: Concern, ack: str) -> Item:
    flat_id = cast(UUID, concern.property_object_id)
    flat = await object_views.one(connection, flat_id)
    status = flat and flat.status
    text = f"About {await _flats(connection, [flat_id], 1)}: {concern.detail.removesuffix('.')}."
    if status == Status.HIDDEN:
        command = f'objects unhide {flat_id} --overrule-inventory --reason "the list is outdated"'
    elif status == Status.SOLD:
        command = f'objects relist {flat_id} --reason "the sale was undone"'
    else:
        return Item(concern.kind, text, f'{ack} "it is not on offer"', PERSON, None, flat_id)
    put_on_sale, leave = f"chessboard {command}", f'{ack} "it stays off sale"'
    if status == Status.HIDDEN and flat and set(flat.off_sale).intersection(OF_PEOPLE):
        text += (
            " A person has hidden it too, so acknowledge this. Otherwise, if it is free and is to "
            "be offered, lift the list's word and the hide together."
        )
        return Item(concern.kind, text, leave, PERSON, put_on_sale, flat_id)
    text += " Put it on sale if the developer says that it is free. Otherwise acknowledge this."
    return Item(concern.kind, text, put_on_sale, PERSON, leave, flat_id)


async def _flats(connection: Connection, ids: Sequence[UUID], total: int) -> str:
    stored = await object_views.several(connection, ids)
    names = {each: f"object {each}" for each in ids}
    names |= {flat.property_object_id: full_name(flat) for flat in stored}
    others = f" and {total - len(names):,} more" if total > len(names) else ""
    return ", ".join(names.values()) + others
