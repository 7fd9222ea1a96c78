"""Changing one object's status by hand, whether or not the service runs."""

from collections.abc import Callable
from datetime import datetime
from typing import TypeAlias
from uuid import UUID, uuid5

from actors import changes
from domain import edits
from domain.crm_events import CHESSBOARD
from domain.property_object import SYSTEM_USER_ID
from domain.state import State
from domain.steps import Step
from infra.clock import utc_now
from infra.errors import UserError
from persistence import journal, objects, projects
from persistence.database import Database

Rule: TypeAlias = Callable[[State, datetime], State]

MAX_AUTHOR_CHARS = 200
MAX_REASON_CHARS = 1000
_PEOPLE = UUID("5f0c7f0e-6a53-4c0b-9d55-0c4e55b0a2d1")


class Editor:
    """Who makes a change: a user's GUID, or a name, which always maps to the same GUID."""

    def __init__(self, name: str) -> None:
        self.name = checked_note(name, "The author (--by)", MAX_AUTHOR_CHARS)
        try:
            self.user_id = UUID(self.name)
        except ValueError:
            self.user_id = uuid5(_PEOPLE, self.name)
        # Under the consumer's own id, the change would pass for one that it had already seen.
        if self.user_id == SYSTEM_USER_ID or not self.user_id.int:
            raise UserError(f"{self.name} is not a person's id. Name yourself with --by.")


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
    reason = (
        "" if reason is None else checked_note(reason, "The reason (--reason)", MAX_REASON_CHARS)
    )
    async with database.transaction() as connection:
        found = await objects.load(connection, [object_id], lock=True)
        if not found:
            raise unknown_object(object_id)
        flat, now = found[0], utc_now()
        state = rule(flat.state, now)
        step = changes.edit(flat, state, now, name=name, author=editor.name, reason=reason)
        if rule is edits.relist:
            flat.past.relisted_at = now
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


def checked_note(text: str, what: str, max_chars: int) -> str:
    text = text.strip()
    if not text:
        raise UserError(f"{what} is empty. The object's history keeps it, so write one.")
    if len(text) > max_chars:
        raise UserError(f"{what} is over {max_chars} characters. Shorten it.")
    if any(char == "\0" or "\ud800" <= char <= "\udfff" for char in text):
        raise UserError(f"{what} holds a NUL or bytes that are not UTF-8. Type it again.")
    return text
