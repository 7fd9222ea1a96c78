"""What needs a person after a rollback, or in a clone."""

from collections.abc import AsyncIterator

from ops.health.item import Item
from ops.terminal.output import plain
from persistence.database import Connection
from persistence.events.concerns import Concern
from persistence.rollbacks import notices, repairs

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
    if concern.kind == notices.CLONE:
        otherwise = f'{ack} "the webhooks were dealt with"'
        return Item(concern.kind, concern.detail, "chessboard webhooks list", _CLONE, otherwise)
    return Item(concern.kind, concern.detail, f'{ack} "they were done again"', _RESTORED)
