"""Importing a file: finding its rows' objects, and what follows from the objects that it lacks."""

from collections.abc import Sequence
from itertools import count
from uuid import UUID

from ops.editor import Editor
from ops.lists.import_file import ObjectFile
from ops.lists.places import derived_id, described
from ops.objects import matching
from ops.objects.importing import Import, ImportResult, MovedObjectsError, ObjectRow
from persistence.database import Connection, Database
from persistence.objects import mappings, places
from persistence.objects.object_import import Owner
from persistence.objects.places import Placed

_NAMED = 5


async def import_file(
    database: Database,
    file: ObjectFile,
    editor: Editor,
    *,
    dry_run: bool = False,
    may_withdraw: int | None = None,
) -> ImportResult:
    """With `may_withdraw`, what the file lacks goes off sale, if that is no more objects."""
    reading, say = file.reading, file.faults.warnings.append
    while True:
        job = Import(database, editor, reading.as_of, from_inventory=reading.from_inventory)
        try:
            async with job.transaction(say, dry_run=dry_run) as connection:
                missing = await _take(job, connection, file)
                if may_withdraw is not None:
                    await job.withdraw(connection, [flat.id for flat in missing], may_withdraw)
            break
        except MovedObjectsError as error:
            _refuse_moved(file, error.owners)
    if missing and not file.has_ids:
        say(_compared(job.result.created, missing))
    job.result.missing = len(missing)
    return job.result


async def _take(job: Import, connection: Connection, file: ObjectFile) -> list[Placed]:
    """Gives the stored objects that the file lacks."""
    project_ids, missing = {row.project_id for row in file.rows.values()}, []
    if file.reading.command:
        stored = await places.in_projects(connection, project_ids)
        if not file.has_ids:
            await _name_new(connection, file, _identify(file, stored))
        missing = _missing(file.rows, stored, file.reading.project_id)
    spell = matching.speller(
        await places.spellings(connection, project_ids), any_case=not file.has_ids
    )
    if (project_id := file.reading.project_id) in project_ids:
        await mappings.save(connection, project_id, file.reading.mapping)
    await job.take(connection, map(spell, file.rows.values()))
    return missing


def _identify(file: ObjectFile, stored: Sequence[Placed]) -> list[ObjectRow]:
    """Gives the rows of new objects."""
    found = matching.fits(file.rows.values(), stored)
    claims: dict[UUID, UUID] = {}
    for row_id, flats in found.items():
        if len(flats) > 1:
            both = " and ".join(f"{flat.id} ({described(flat)})" for flat in flats[:2])
            file.fault(row_id, f"the row fits more than one object, such as {both}")
        elif (first := claims.setdefault(flats[0].id, row_id)) != row_id:
            text = f"{file.line_of(first)} fits the same object, {described(flats[0])}"
            file.fault(row_id, text)
    file.refuse_if_faulty()
    for object_id, row_id in claims.items():
        file.identify(row_id, object_id)
    return [row for row in file.rows.values() if row.id not in claims]


async def _name_new(connection: Connection, file: ObjectFile, rows: Sequence[ObjectRow]) -> None:
    """A renumbered or moved object keeps the id of its first place, so that id may be taken."""
    for attempt in count():
        if not rows:
            return
        ids = [derived_id(row, attempt) for row in rows]
        taken, left = await places.existing(connection, ids), []
        for row, object_id in zip(rows, ids, strict=True):
            if object_id in taken or file.rows.get(object_id, row) is not row:
                left.append(row)
            else:
                file.identify(row.id, object_id)
        rows = left


def _missing(
    rows: dict[UUID, ObjectRow], stored: Sequence[Placed], project_id: UUID | None
) -> list[Placed]:
    owners = {(row.tenant_id, row.project_id) for row in rows.values()}
    return [
        flat
        for flat in stored
        if flat.id not in rows
        and not flat.is_archived
        and (flat.tenant_id, flat.project_id) in owners
        and project_id in (None, flat.project_id)
    ]


def _compared(created: int, missing: Sequence[Placed]) -> str:
    named = "; ".join(sorted(map(described, missing))[:_NAMED])
    text = f"New objects: {created:,}. Stored ones that the file lacks: {len(missing):,} ({named}"
    text += "; …)." if len(missing) > _NAMED else ")."
    if created:
        text += " If they were renumbered, import them with their ids: `objects list --csv`."
    return text


def _refuse_moved(file: ObjectFile, owners: Sequence[Owner]) -> None:
    file.faults.is_conflict = True
    for owner in owners:
        row = file.rows[owner.object_id]
        for column, given, stored in (
            ("TenantId", row.tenant_id, owner.tenant_id),
            ("ProjectId", row.project_id, owner.project_id),
        ):
            if given != stored:
                text = f"the object belongs to {stored}, and an import cannot move it"
                file.fault(row.id, f"{text}; `chessboard objects move` can", column)
    file.refuse_if_faulty()
