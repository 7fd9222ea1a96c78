"""Editing objects from outside the service, whether or not it runs: select, lock, change, record.

Commands, reconciliation and the API all come through here.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import TypeAlias
from uuid import UUID

from actors.objects.editing import Edit, editing
from domain.errors import RefusedError
from domain.objects.reasons import Reason
from domain.objects.statements import Statement
from domain.outcomes import Outcome
from domain.state import Status
from domain.steps import Origin
from domain.wire.envelope import Wire
from infra.batches import batched
from infra.errors import UserError
from ops.editor import Editor
from persistence.database import UNREACHABLE, Database
from persistence.events import projects
from persistence.objects import object_edits

Saying: TypeAlias = Callable[[Edit], object]
"""Says something to one locked object, or nothing if the object needs no change."""

# An object's events wait while it is locked, so a transaction must stay far inside the SLA.
OBJECTS_PER_TRANSACTION = 500


@dataclass(frozen=True)
class Selection:
    """Either `ids`, or a project or a part of one."""

    ids: Sequence[UUID] = ()
    project_id: UUID | None = None
    building: str | None = None
    section: str | None = None


class Effect(StrEnum):
    CHANGED = "changed"
    UNCHANGED = "unchanged"
    REFUSED = "refused"


class Edited(Wire):
    """What an edit did to one object, or would do."""

    property_object_id: UUID
    section: str | None
    number: str | None
    outcome: Effect
    from_status: Status
    status: Status
    sequence: int
    version: int
    letters_closed: int
    reason: str
    """Why it was refused."""
    project_id: UUID
    tenant_id: UUID
    off_sale: list[Reason]
    price: float | None


class UnknownObjectError(UserError):
    pass


class OutdatedError(UserError):
    pass


async def edit_objects(
    database: Database,
    selection: Selection,
    change: Saying,
    editor: Editor,
    *,
    dry_run: bool = False,
    progress: Callable[[list[Edited]], object] = lambda committed: None,
) -> list[Edited]:
    """One object's refusal stops no other. `progress` is told of each transaction's results."""

    def if_still_selected(edit: Edit) -> None:
        if selection.project_id in (None, edit.flat.project_id):
            change(edit)

    ids, results = await _select(database, selection), []
    for batch in batched(ids, OBJECTS_PER_TRANSACTION):
        edited = await _edit_together(database, batch, if_still_selected, editor, dry_run)
        results += edited
        progress(edited)
    if not dry_run and any(each.outcome is Effect.CHANGED for each in results):
        await recount(database)
    return results


async def edit_one(
    database: Database,
    object_id: UUID,
    statement: Statement,
    editor: Editor,
    *,
    dry_run: bool = False,
    tenant_id: UUID | None = None,
    version: int | None = None,
) -> Edited:
    """A refusal is raised. The tenant and the version, if given, are checked under the lock."""

    def checked(edit: Edit) -> None:
        if tenant_id not in (None, edit.flat.tenant_id):
            raise unknown_object(object_id)
        if version not in (None, edit.flat.version):
            raise OutdatedError(f"Object {object_id} has changed since version {version}.")
        edit.say(statement)

    selection = Selection([object_id])
    if not (results := await edit_objects(database, selection, checked, editor, dry_run=dry_run)):
        raise unknown_object(object_id)
    (edited,) = results
    if edited.outcome is Effect.REFUSED:
        raise RefusedError(edited.reason)
    return edited


async def recount(database: Database) -> None:
    """The supervisor may be stopped. A transaction of its own keeps no object locked meanwhile."""
    # The edit has committed, and so has its request for a recount, which the supervisor will serve.
    with suppress(*UNREACHABLE):
        async with database.transaction() as connection:
            await object_edits.limit_lock_waits(connection)
            await projects.recount(connection)


def unknown_object(object_id: UUID) -> UnknownObjectError:
    return UnknownObjectError(
        f"There is no object {object_id}. Look for it with `chessboard objects list`, "
        "or add it with `chessboard objects import`."
    )


async def _select(database: Database, selection: Selection) -> list[UUID]:
    """One unknown id refuses the whole selection: it may be a typo."""
    async with database.connection() as connection:
        if selection.project_id:
            return await object_edits.ids_in(
                connection, selection.project_id, selection.building, selection.section
            )
        stored = await object_edits.stored(connection, selection.ids)
    for object_id in selection.ids:
        if object_id not in stored:
            raise unknown_object(object_id)
    return list(dict.fromkeys(selection.ids))


async def _edit_together(
    database: Database, ids: Sequence[UUID], change: Saying, editor: Editor, dry_run: bool
) -> list[Edited]:
    async with database.transaction() as connection:
        await object_edits.limit_lock_waits(connection)
        async with editing(connection, database.settings, ids, editor, dry_run=dry_run) as edits:
            before = {edit.flat.id: edit.flat.state.status for edit in edits}
            homes = {edit.flat.project_id for edit in edits}
            refusals = {edit.flat.id: _refusal(change, edit) for edit in edits}
            if not dry_run and (moved_to := {edit.flat.project_id for edit in edits} - homes):
                await object_edits.add_projects(connection, moved_to)
    by_id = {edit.flat.id: edit for edit in edits}
    # An outside writer may have deleted some since they were selected.
    return [_result(by_id[key], before[key], refusals[key]) for key in ids if key in by_id]


def _refusal(change: Saying, edit: Edit) -> str:
    try:
        change(edit)
    except RefusedError as error:
        return str(error)
    return ""


def _result(edit: Edit, from_status: Status, refusal: str) -> Edited:
    flat = edit.flat
    effect = Effect.REFUSED if refusal else Effect.CHANGED if edit.steps else Effect.UNCHANGED
    closed = sum(
        step.origin is Origin.LETTER and step.outcome is not Outcome.DEAD_LETTERED
        for step in edit.steps
    )
    return Edited(
        property_object_id=flat.id,
        section=flat.details.section,
        number=flat.details.number,
        outcome=effect,
        from_status=from_status,
        status=flat.state.status,
        sequence=flat.sequence,
        version=flat.version,
        letters_closed=closed,
        reason=refusal,
        project_id=flat.project_id,
        tenant_id=flat.tenant_id,
        off_sale=list(flat.off_sale),
        price=None if flat.details.price is None else float(flat.details.price),
    )
