"""Pausing and resuming the reading or the sweep."""

from domain.edits import Action
from domain.objects.crm_events import CHESSBOARD
from ops.editor import Editor
from persistence.database import Database
from persistence.events import journal
from persistence.service import pauses
from persistence.service.pauses import Brake, Pause

_ACTIONS = {
    Brake.READING: (Action.PAUSE, Action.RESUME),
    Brake.SWEEP: (Action.PAUSE_SWEEP, Action.RESUME_SWEEP),
}


async def pause(database: Database, brake: Brake, editor: Editor, reason: str) -> Pause | None:
    """Gives the pause that stands, which may be an earlier one."""
    async with database.transaction() as connection:
        if await pauses.begin(connection, brake, editor, reason):
            await journal.write(connection, CHESSBOARD, [editor.note(_ACTIONS[brake][0], reason)])
        return await pauses.current(connection, brake)


async def resume(database: Database, brake: Brake, editor: Editor, reason: str = "") -> None:
    async with database.transaction() as connection:
        if await pauses.end(connection, brake):
            await journal.write(connection, CHESSBOARD, [editor.note(_ACTIONS[brake][1], reason)])
