"""The `objects` commands that edit flats."""

from functools import partial
from typing import TYPE_CHECKING, Annotated
from uuid import UUID

import typer

from domain.objects.reasons import Reason
from domain.state import HELD
from infra.errors import UserError
from ops.cli.common import (
    AsJson,
    By,
    ObjectId,
    OptionalReason,
    RequiredReason,
    editor_of,
    project_option,
    read,
    with_database,
)
from ops.cli.lists import DryRun
from ops.terminal.output import say

if TYPE_CHECKING:
    from actors.objects.editing import Edit
    from domain.objects.statements import Statement
    from ops.objects.edits import Selection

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
    from domain.objects.statements import Hide

    adds = Reason.PROJECT_HIDE if project else Reason.HIDE
    hiding = Hide(reason=_checked(reason), when_free=when_free, adds=adds)
    advice = "" if when_free else "--when-free hides a held object as its hold ends."
    selection = _selection(ids, project, building, section)
    _edit(selection, hiding, by, dry_run, as_json, advice)


@app.command()
def unhide(
    ids: Ids = None,
    project: Project = None,
    building: Building = None,
    section: Section = None,
    everything: Annotated[
        bool, typer.Option("--all", help="With --project, lift people's single hides too.")
    ] = False,
    overrule_inventory: Annotated[
        bool, typer.Option("--overrule-inventory", help="Also lift what a list has said.")
    ] = False,
    dry_run: DryRun = False,
    reason: OptionalReason = None,
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Lift what `hide` did. With --project, only what `hide --project` did.

    An object goes back on sale when no other reason stands. `objects show` lists them.
    """
    from domain.objects.statements import Unhide

    selection = _selection(ids, project, building, section)
    single = () if project and not everything else (Reason.HIDE,)
    unhiding = Unhide(
        reason=_checked(reason),
        lifts=(*single, Reason.PROJECT_HIDE),
        overrules_inventory=overrule_inventory,
    )
    _edit(selection, unhiding, by, dry_run, as_json)


@app.command()
def price(
    object_id: ObjectId,
    amount: Annotated[str, typer.Argument(help="In roubles. `none` removes the price.")],
    dry_run: DryRun = False,
    reason: OptionalReason = None,
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Set an object's list price. It stands until a list gives a price that it did not before."""
    from domain.objects.statements import Reprice
    from ops.lists import amounts, cells

    try:
        roubles = None if amount.lower() == "none" else amounts.price(amount.strip()) or None
    except cells.BadCellError as error:
        raise typer.BadParameter(str(error), param_hint="AMOUNT") from None
    repricing = Reprice(reason=_checked(reason), price=roubles)
    _edit(_selection([object_id]), repricing, by, dry_run, as_json)


@app.command()
def move(
    reason: RequiredReason,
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
    """Give objects another project or tenant, and settle the letters that then fit."""
    from domain.objects.statements import Move
    from persistence.objects.object_edits import has_project

    selection, why = _selection(ids, project, building, section), _checked(reason)
    if not (to_project or to_tenant):
        raise typer.BadParameter("name the target with --to-project, --to-tenant or both")
    if UUID(int=0) in (to_project, to_tenant):
        raise typer.BadParameter("the all-zero GUID is no project or tenant")
    if to_project and not read(partial(has_project, project_id=to_project)):
        say(f"There is no project {to_project} yet: the move creates it.")

    moving = Move(reason=why, project_id=to_project, tenant_id=to_tenant)
    _edit(selection, moving, by, dry_run, as_json)
    owners = (f"{n} {to}" for n, to in (("project", to_project), ("tenant", to_tenant)) if to)
    say(f"{'Would move' if dry_run else 'Moved'} to {' and '.join(owners)}.")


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
    from domain.objects.statements import Archive

    selection, archiving = (
        _selection(ids, project, building, section),
        Archive(reason=_checked(reason)),
    )
    _edit(selection, archiving, by, dry_run, as_json)


@app.command()
def release(
    object_id: ObjectId,
    deal: Annotated[UUID, typer.Option(help="The deal that holds it. Any other is refused.")],
    reason: RequiredReason,
    dry_run: DryRun = False,
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Free an object whose hold the CRM has ended without telling us."""
    from domain.objects.statements import EndHold

    _edit(
        _selection([object_id]),
        EndHold(reason=_checked(reason), deal_id=deal),
        by,
        dry_run,
        as_json,
    )


@app.command()
def relist(
    object_id: ObjectId,
    reason: RequiredReason,
    dry_run: DryRun = False,
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """End a Sold object's sale. The object then takes whatever the CRM has sent since that sale."""
    from domain.objects.statements import Relist

    _edit(_selection([object_id]), Relist(reason=_checked(reason)), by, dry_run, as_json)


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
    statement: "Statement",
    by: str | None,
    dry_run: bool,
    as_json: bool,
    advice: str = "",
) -> None:
    """Of a project, only the objects that need it hear the statement.

    `advice` is said if a held object is refused.
    """
    from ops.objects import edit_text
    from ops.objects.edits import Edited, Effect, edit_objects, edit_one

    def change(edit: "Edit") -> None:
        if selection.ids or statement.is_needed(edit.flat):
            edit.say(statement)

    editor = editor_of(by)
    if len(selection.ids) == 1:
        one = partial(edit_one, object_id=selection.ids[0], statement=statement, editor=editor)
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
