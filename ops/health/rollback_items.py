"""What needs a person after a rollback, or in a clone."""

from collections.abc import AsyncIterator

from domain.state import Status
from ops.health.item import Item
from ops.objects.naming import full_name
from ops.terminal.output import plain
from persistence.database import Connection
from persistence.events.concerns import CLONE, Concern
from persistence.rollbacks import repairs
from persistence.views import object_views

_RESTORED = "Postgres was restored or failed over"
_CLONE = "The database is a copy"


async def repair(connection: Connection) -> AsyncIterator[Item]:
    if not await repairs.is_due(connection):
        return
    risk = "Until it is done, the board may offer flats that are not free, and /readyz says no."
    latest = await repairs.latest(connection)
    if latest and not latest.done_at:
        text = f"A repair after a rollback is under way since {plain(latest.began_at)}. {risk}"
        yield Item("repairing", text, "chessboard status", _RESTORED)
    else:
        text = f"Postgres was restored, and the service has yet to begin the repair. {risk}"
        yield Item("repairing", text, "chessboard run", _RESTORED)


async def of_concern(connection: Connection, concern: Concern, ack: str) -> Item:
    """`ack` is the command that acknowledges it, less the reason."""
    if concern.kind == CLONE:
        otherwise = f'{ack} "the webhooks were dealt with"'
        return Item(concern.kind, concern.detail, "chessboard webhooks list", _CLONE, otherwise)
    if flat_id := concern.property_object_id:
        for flat in await object_views.several(connection, [flat_id]):
            return _disagreement(concern, flat, ack)
    return Item(concern.kind, concern.detail, f'{ack} "they were done again"', _RESTORED)


def _disagreement(concern: Concern, flat: object_views.ObjectView, ack: str) -> Item:
    flat_id, text = flat.property_object_id, f"About {full_name(flat)}: {concern.detail}"
    stays = f'{ack} "it is right as it is"'
    if flat.hold_deal_id:
        command = f"release {flat_id} --deal {flat.hold_deal_id}"
    elif flat.status == Status.SOLD:
        command = f"relist {flat_id}"
    elif flat.status == Status.HIDDEN:
        command = f"unhide {flat_id} --overrule-inventory"
    else:
        return Item(concern.kind, text, stays, _RESTORED, None, flat_id)
    text += " If a person or a list had ended that, do it again. Otherwise acknowledge this."
    command = f'chessboard objects {command} --reason "it was lost in a rollback"'
    return Item(concern.kind, text, command, _RESTORED, stays, flat_id)
