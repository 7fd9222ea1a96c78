"""Changing one object's status by hand, whether or not the service runs."""

from collections.abc import Callable
from datetime import datetime
from typing import TypeAlias
from uuid import UUID

from actors.objects import changes
from domain.crm_events import CHESSBOARD
from domain.state import State
from domain.steps import Step
from domain.text import checked_text
from infra.clock import utc_now
from infra.errors import UserError
from ops.editor import Editor
from persistence import journal, objects, projects
from persistence.database import Database

Rule: TypeAlias = Callable[[State, datetime], State]


async def edit_object(
    database: Database,
    object_id: UUID,
    rule: Rule,
    *,
    name: str,
    editor: Editor,
    reason: str | None = None,
) -> Step:
    """Apply a rule of `domain.edits` under the row's lock. It may raise `RefusedError`."""
    reason = "" if reason is None else checked_text(reason, "a reason (--reason)")
    async with database.transaction() as connection:
        found = await objects.load(connection, [object_id], lock=True)
        if not found:
            raise unknown_object(object_id)
        flat, now = found[0], utc_now()
        state = rule(flat.state, now)
        step = changes.edit(flat, state, now, name=name, author=editor.name, reason=reason)
        await objects.save(connection, [flat], editor.user_id)
        await journal.write(connection, CHESSBOARD, [step])
    await recount(database)
    return step


async def recount(database: Database) -> None:
    """The supervisor may be stopped. A transaction of its own keeps no object locked meanwhile."""
    async with database.transaction() as connection:
        await projects.recount(connection)


def unknown_object(object_id: UUID) -> UserError:
    return UserError(
        f"There is no object {object_id}. Look for it with `chessboard objects list`, "
        "or add it with `chessboard objects import`."
    )
