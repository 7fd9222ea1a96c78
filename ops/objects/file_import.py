"""Importing a file: finding its rows' objects, and what follows from the objects that it lacks."""

from collections.abc import Iterable, Sequence
from uuid import UUID

import msgspec

from ops.editor import Editor
from ops.objects import matching
from ops.objects.import_file import ObjectFile
from ops.objects.importing import ImportResult, MovedObjectsError, ObjectRow, Owner, import_objects
from persistence import mappings, places
from persistence.database import Connection, Database
from persistence.places import Placed

_NAMED = 5


class FileResult(ImportResult, kw_only=True):
    missing: int
    """Stored objects of the file's tenants and projects that it lacks."""


async def import_file(
    database: Database, file: ObjectFile, editor: Editor, *, dry_run: bool = False
) -> FileResult:
    """Adds what the import has to say to the file's warnings."""
    missing: list[Placed] = []

    async def prepare(connection: Connection) -> Iterable[ObjectRow]:
        project_ids = {row.project_id for row in file.rows.values()}
        if file.reading.command:
            stored = await places.in_projects(connection, project_ids)
            if not file.has_ids:
                _identify(file, stored)
            missing[:] = _missing(file.rows, stored)
        spellings = await places.spellings(connection, project_ids)
        if (project_id := file.reading.project_id) in project_ids:
            await mappings.save(connection, project_id, file.reading.mapping)
        return map(matching.speller(spellings, any_case=not file.has_ids), file.rows.values())

    while True:
        try:
            result = await import_objects(
                database,
                prepare,
                editor,
                as_of=file.reading.as_of,
                dry_run=dry_run,
                say=file.faults.warnings.append,
            )
            break
        except MovedObjectsError as error:
            _refuse_moved(file, error.owners)
    if missing and not file.has_ids:
        file.faults.warnings.append(_compared(result.created, missing))
    return FileResult(**msgspec.structs.asdict(result), missing=len(missing))


def _identify(file: ObjectFile, stored: Sequence[Placed]) -> None:
    found = matching.fits(file.rows.values(), stored)
    claims: dict[UUID, UUID] = {}
    for row_id, flats in found.items():
        if len(flats) > 1:
            both = " and ".join(f"{flat.id} ({matching.described(flat)})" for flat in flats[:2])
            file.fault(row_id, f"the row fits more than one object, such as {both}")
        elif (first := claims.setdefault(flats[0].id, row_id)) != row_id:
            text = f"{file.line_of(first)} fits the same object, {matching.described(flats[0])}"
            file.fault(row_id, text)
    file.refuse_if_faulty()
    for object_id, row_id in claims.items():
        file.identify(row_id, object_id)


def _missing(rows: dict[UUID, ObjectRow], stored: Sequence[Placed]) -> list[Placed]:
    owners = {(row.tenant_id, row.project_id) for row in rows.values()}
    return [
        flat
        for flat in stored
        if flat.id not in rows
        and not flat.is_archived
        and (flat.tenant_id, flat.project_id) in owners
    ]


def _compared(created: int, missing: Sequence[Placed]) -> str:
    named = "; ".join(sorted(map(matching.described, missing))[:_NAMED])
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
