"""`objects`: import, look at and edit flats."""

import asyncio
import getpass
from collections.abc import Awaitable, Callable
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar
from uuid import UUID

import typer

from domain import edits
from domain.state import State, Status
from infra.errors import UserError
from ops.cli.output import AsJson, print_json, print_record, say

if TYPE_CHECKING:
    from persistence.database import Connection, Database

app = typer.Typer(help="Import, look at and edit flats. None of it needs the service to run.")

T = TypeVar("T")
ObjectId = Annotated[UUID, typer.Argument(metavar="ID", help="The object's PropertyObjectId.")]
By = Annotated[
    str | None, typer.Option(help="Who does this: a name or a user's GUID.", show_default="login")
]
Reason = Annotated[str, typer.Option(help="Why. The object's history keeps it.")]
OptionalReason = Annotated[str | None, typer.Option(help="Why. The object's history keeps it.")]
Limit = Annotated[int | None, typer.Option(min=1, max=10**9, help="At most this many rows.")]


@app.command("import")
def import_(
    file: Annotated[Path, typer.Argument(help="UTF-8 CSV or JSON Lines, up to 256 MiB.")],
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Add or update the objects in a file: all of them, or none. Never disturbs a hold.

    Columns: PropertyObjectId, TenantId, ProjectId; optionally Section, Floor, Number and Status.
    """
    from ops.editor import Editor
    from ops.objects.import_file import ObjectFile
    from ops.objects.text import on_the_wire

    editor, objects = Editor(author(by)), ObjectFile(file)
    if objects.faults.ignored:
        say(f"Ignoring unknown columns: {sorted(objects.faults.ignored)}")
    result = _with_database(lambda database: objects.import_into(database, editor))
    print_record(on_the_wire(result), as_json)
    if result.status_kept:
        say("StatusKept counts objects left in their status: an import only turns Free into Sold.")


@app.command("list")
def list_(
    project: Annotated[UUID | None, typer.Option(help="Only this project's objects.")] = None,
    status: Annotated[
        Status | None, typer.Option(case_sensitive=False, help="Only objects in this status.")
    ] = None,
    limit: Limit = None,
    as_json: AsJson = False,
) -> None:
    """List objects by project, section, floor and number."""
    from ops.objects.text import print_objects
    from persistence.object_views import matching

    views = read(partial(matching, project_id=project, status=status, limit=limit))
    (print_json if as_json else print_objects)(views)


@app.command()
def show(object_id: ObjectId, as_json: AsJson = False) -> None:
    """Show an object, its waiting events and open dead letters, and the shard that owns it."""
    from ops.objects.report import report
    from ops.objects.text import print_report

    (print_json if as_json else print_report)(read(partial(report, object_id=object_id)))


@app.command()
def history(object_id: ObjectId, limit: Limit = None, as_json: AsJson = False) -> None:
    """Show what came in, what was decided and what went out. --limit keeps the newest steps."""
    from ops.objects import report
    from ops.objects.text import print_timeline

    entries = read(partial(report.history, object_id=object_id, limit=limit))
    (print_json if as_json else print_timeline)(entries)
    if not entries:
        say("No event or edit is on record for this object.")


@app.command()
def hide(
    object_id: ObjectId, reason: OptionalReason = None, by: By = None, as_json: AsJson = False
) -> None:
    """Take a Free object off sale."""
    _edit(object_id, edits.hide, "Hide", reason, by, as_json)


@app.command()
def unhide(
    object_id: ObjectId, reason: OptionalReason = None, by: By = None, as_json: AsJson = False
) -> None:
    """Put a Hidden object back on sale."""
    _edit(object_id, edits.unhide, "Unhide", reason, by, as_json)


@app.command()
def release(
    object_id: ObjectId,
    deal: Annotated[UUID, typer.Option(help="The deal that holds it. Any other is refused.")],
    reason: Reason,
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Free an object whose hold the CRM has ended without telling us."""
    _edit(object_id, partial(edits.release, deal_id=deal), "Release", reason, by, as_json)


@app.command()
def relist(object_id: ObjectId, reason: Reason, by: By = None, as_json: AsJson = False) -> None:
    """Put a Sold object back on sale. Sales dated before now are then skipped as stale."""
    _edit(object_id, edits.relist, "Relist", reason, by, as_json)


def read(query: Callable[["Connection"], Awaitable[T]]) -> T:
    async def run(database: "Database") -> T:
        async with database.connection() as connection:
            return await query(connection)

    return _with_database(run)


def _with_database(work: Callable[["Database"], Awaitable[T]]) -> T:
    from ops.backends import current_settings, open_database

    async def run() -> T:
        async with open_database(current_settings()) as database:
            return await work(database)

    return asyncio.run(run())


def _edit(
    object_id: UUID,
    rule: Callable[[State, datetime], State],
    name: str,
    reason: str | None,
    by: str | None,
    as_json: bool,
) -> None:
    from ops.editor import Editor
    from ops.objects.edits import edit_object

    editor = Editor(author(by))
    step = _with_database(
        partial(
            edit_object, object_id=object_id, rule=rule, name=name, editor=editor, reason=reason
        )
    )
    record = {
        "PropertyObjectId": object_id,
        "FromStatus": step.from_status,
        "Status": step.to_status,
        "Sequence": step.sequence,
        "UpdatedByUserId": editor.user_id,
    }
    print_record(record, as_json)


def author(by: str | None) -> str:
    try:
        return getpass.getuser() if by is None else by
    except (KeyError, OSError):
        raise UserError("This account has no login name. Name yourself with --by.") from None
