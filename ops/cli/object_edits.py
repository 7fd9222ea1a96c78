"""The `objects` commands that edit flats."""

from functools import partial
from typing import TYPE_CHECKING, Annotated
from uuid import UUID

import typer

from domain.state import HELD, Status
from infra.errors import UserError
from ops.cli.common import (
    AsJson,
    By,
    ObjectId,
    OptionalReason,
    Reason,
    author,
    project_option,
    read,
    with_database,
)
from ops.cli.lists import DryRun
from ops.terminal.output import say

if TYPE_CHECKING:
    from actors.objects.editing import Edit
    from ops.objects.edits import Change, Selection

app = typer.Typer()

Ids = Annotated[list[UUID] | None, typer.Argument(metavar="ID", help="PropertyObjectIds.")]
Project = Annotated[UUID | None, project_option("This project's objects, instead of ids.")]
Building = Annotated[str | None, typer.Option(help="Only this building of the project.")]
Section = Annotated[str | None, typer.Option(help="Only this section of the project.")]


@app.command()
def hide(
    ids: Ids = None,
    project: Project = None,
    building: Building = None,
    section: Section = None,
    when_free: Annotated[
        bool, typer.Option("--when-free", help="Hide a held object as its hold ends.")
    ] = False,
    dry_run: DryRun = False,
    reason: OptionalReason = None,
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Take Free objects off sale."""
    why = _checked(reason)

    def change(edit: "Edit") -> None:
        off_sale = edit.flat.state.status in (Status.HIDDEN, Status.SOLD)
        if ids or not (off_sale or edit.flat.hide_when_free):
            edit.hide(why, when_free=when_free)

    advice = "" if when_free else "--when-free hides a held object as its hold ends."
    _edit(_selection(ids, project, building, section), change, by, dry_run, as_json, advice)


@app.command()
def unhide(
    ids: Ids = None,
    project: Project = None,
    building: Building = None,
    section: Section = None,
    dry_run: DryRun = False,
    reason: OptionalReason = None,
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Put Hidden objects back on sale, and call off `hide --when-free`."""
    why = _checked(reason)

    def change(edit: "Edit") -> None:
        withdrawn = edit.flat.state.status is Status.HIDDEN or edit.flat.hide_when_free
        if ids or (withdrawn and not edit.flat.archived_at):
            edit.unhide(why)

    _edit(_selection(ids, project, building, section), change, by, dry_run, as_json)


@app.command()
def move(
    reason: Reason,
    ids: Ids = None,
    project: Project = None,
    building: Building = None,
    section: Section = None,
    to_project: Annotated[UUID | None, project_option("Their new project.")] = None,
    to_tenant: Annotated[UUID | None, typer.Option(help="Their new tenant.")] = None,
    dry_run: DryRun = False,
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Give objects another project or tenant, and replay the letters that then fit."""
    from persistence.object_edits import has_project

    selection, why = _selection(ids, project, building, section), _checked(reason)
    if not (to_project or to_tenant):
        raise typer.BadParameter("name the target with --to-project, --to-tenant or both")
    if UUID(int=0) in (to_project, to_tenant):
        raise typer.BadParameter("the all-zero GUID is no project or tenant")
    if to_project and not read(partial(has_project, project_id=to_project)):
        say(f"There is no project {to_project} yet: the move creates it.")

    def change(edit: "Edit") -> None:
        flat = edit.flat
        is_there = to_project in (None, flat.project_id) and to_tenant in (None, flat.tenant_id)
        if ids or not is_there:
            edit.move(to_project, to_tenant, why)

    _edit(selection, change, by, dry_run, as_json)


@app.command()
def archive(
    ids: Ids = None,
    project: Project = None,
    building: Building = None,
    section: Section = None,
    dry_run: DryRun = False,
    reason: OptionalReason = None,
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Take objects off every board and count for good. Their history stays."""
    why = _checked(reason)

    def change(edit: "Edit") -> None:
        if ids or not edit.flat.archived_at:
            edit.archive(why)

    _edit(_selection(ids, project, building, section), change, by, dry_run, as_json)


@app.command()
def release(
    object_id: ObjectId,
    deal: Annotated[UUID, typer.Option(help="The deal that holds it. Any other is refused.")],
    reason: Reason,
    dry_run: DryRun = False,
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Free an object whose hold the CRM has ended without telling us."""
    why = _checked(reason)
    _edit(_selection([object_id]), lambda edit: edit.release(deal, why), by, dry_run, as_json)


@app.command()
def relist(
    object_id: ObjectId,
    reason: Reason,
    dry_run: DryRun = False,
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """End a Sold object's sale. The object then takes whatever the CRM has sent since that sale."""
    why = _checked(reason)
    _edit(_selection([object_id]), lambda edit: edit.relist(why), by, dry_run, as_json)


def _checked(reason: str | None) -> str:
    from ops.editor import checked_reason

    return checked_reason(reason)


def _selection(
    ids: list[UUID] | None,
    project: UUID | None = None,
    building: str | None = None,
    section: str | None = None,
) -> "Selection":
    from ops.objects.edits import Selection

    if bool(ids) == bool(project) or (ids and (building, section) != (None, None)):
        raise typer.BadParameter(
            "choose the objects either by ID, or by --project with --building and --section"
        )
    return Selection(ids or (), project, building, section)


def _edit(
    selection: "Selection",
    change: "Change",
    by: str | None,
    dry_run: bool,
    as_json: bool,
    advice: str = "",
) -> None:
    """`advice` is said if a held object is refused."""
    from ops.editor import Editor
    from ops.objects import edit_text
    from ops.objects.edits import Edited, Effect, edit_objects, edit_one

    editor = Editor(author(by))
    if len(selection.ids) == 1:
        one = partial(edit_one, object_id=selection.ids[0], change=change, editor=editor)
        edited = with_database(partial(one, dry_run=dry_run))
        edit_text.print_one(edited, editor.user_id, dry_run, as_json)
        return
    results: list[Edited] = []
    many = partial(edit_objects, selection=selection, change=change, editor=editor)
    try:
        with_database(partial(many, dry_run=dry_run, progress=results.extend))
    except BaseException:
        if results:
            edit_text.print_many(results, dry_run, as_json)
            say("Stopped part-way. Run the same command again for the rest.")
        raise
    if not results:
        raise UserError("No object is there. See `chessboard objects list`.")
    edit_text.print_many(results, dry_run, as_json)
    refused = [each for each in results if each.outcome is Effect.REFUSED]
    if advice and any(each.status in HELD for each in refused):
        say(advice)
    if refused and not dry_run:
        raise typer.Exit(1)
