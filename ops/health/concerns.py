"""A person's word that something which needed them has been dealt with."""

from collections.abc import Collection

from domain.edits import Action
from domain.objects.crm_events import CHESSBOARD
from infra.errors import UserError
from ops.editor import Editor, checked_reason
from persistence.database import Database
from persistence.events import concerns, journal
from persistence.events.concerns import Concern


async def acknowledge(
    database: Database, ids: Collection[str], editor: Editor, reason: str
) -> list[Concern]:
    """All or nothing: an id that is not open may be a typo."""
    reason = checked_reason(reason)
    async with database.transaction() as connection:
        chosen = [each for each in await concerns.open_concerns(connection) if each.id in ids]
        if unknown := sorted(set(ids) - {each.id for each in chosen}):
            raise UserError(
                f"There is no open concern {', '.join(unknown)}. See `chessboard concerns list`."
            )
        await concerns.close(connection, ids, f"acknowledged by {editor.name}: {reason}")
        notes = [
            editor.note(
                Action.ACKNOWLEDGE, f"{each.kind}: {reason}", each.property_object_id, each.deal_id
            )
            for each in chosen
        ]
        await journal.write(connection, CHESSBOARD, notes)
    return chosen
