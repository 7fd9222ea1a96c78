"""Importing a file: finding its rows' objects, and what follows from the objects that it lacks."""

from collections.abc import Sequence

from ops.editor import Editor
from ops.files.lines import counted_rows
from ops.lists.import_file import ObjectFile
from ops.lists.places import described, folded
from ops.objects import matching
from ops.objects.identifying import identify
from ops.objects.importing import Import, ImportResult, MovedObjectsError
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
    project_ids, stored = {row.project_id for row in file.rows.values()}, []
    if file.reading.is_command:
        stored = await places.in_projects(connection, project_ids)
        if not file.has_ids:
            await identify(connection, file, stored)
    await _settle_blank_statuses(connection, file, stored)
    missing = _missing(file, stored)
    spell = matching.speller(
        await places.spellings(connection, project_ids), any_case=not file.has_ids
    )
    if (project_id := file.reading.project_id) in project_ids:
        await mappings.save(connection, project_id, file.reading.mapping)
    await job.take(connection, map(spell, file.rows.values()))
    return missing


async def _settle_blank_statuses(
    connection: Connection, file: ObjectFile, stored: Sequence[Placed]
) -> None:
    """A stored object keeps its status. A new one takes the one that a person has named."""
    reading = file.reading
    if not (blank := [row for row in file.rows.values() if row.status is None]):
        return
    unseen = {row.id for row in blank}.difference(flat.id for flat in stored)
    unseen -= await places.existing(connection, unseen)
    if not (new := [row for row in blank if row.id in unseen]):
        return
    if status := reading.mapping.blank_status:
        file.rows.update((row.id, row._replace(status=status)) for row in new)
        file.faults.warnings.append(f"New objects with no status that are {status}: {len(new):,}.")
        return
    text = "a new object needs a status"
    if reading.is_request:
        text += "; give one, or the query parameter blankStatus"
    if not reading.is_partial:
        text, new = f"{text} ({counted_rows(len(new))})", new[:1]
    file.advice.allow_blank_status()
    for row in new:
        file.fault(row.id, text, "Status")
    file.refuse_if_faulty()


def _missing(file: ObjectFile, stored: Sequence[Placed]) -> list[Placed]:
    """One building's list says nothing of the others."""
    owners = {(row.tenant_id, row.project_id) for row in file.rows.values()}
    project_id, building = file.reading.project_id, file.reading.building
    return [
        flat
        for flat in stored
        if flat.id not in file.rows
        and not flat.is_archived
        and (flat.tenant_id, flat.project_id) in owners
        and project_id in (None, flat.project_id)
        and (not building or folded(building) == folded(flat.building or ""))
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
