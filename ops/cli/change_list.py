"""`changes`: what changed, across objects."""

from functools import partial
from typing import Annotated
from uuid import UUID

import typer

from domain.changes import ChangeKind
from domain.state import Source, Status
from ops.cli.common import AsJson, Limit, project_option, read
from ops.cli.lists import AsCsv, time_option, zone_option
from ops.terminal.output import TABLE_ROWS, fields_of, print_rows, say_rows_left

app = typer.Typer()

_WHEN = "an ISO time, or an age such as 30m, 2h or 7d."
_NONE = "No changes."
_COLUMNS = (
    *("RecordedAt", "PropertyObjectId", "Building", "Section", "Number"),
    *("FromStatus", "ToStatus", "Source", "EventType", "DealId", "Author", "Login", "Reason"),
)


@app.command()
def changes(
    since: Annotated[str | None, typer.Option(help=f"At or after {_WHEN}")] = None,
    until: Annotated[str | None, typer.Option(help=f"Before {_WHEN}")] = None,
    project: Annotated[UUID | None, project_option("Only this project's objects.")] = None,
    source: Annotated[
        Source | None, typer.Option(case_sensitive=False, help="Only changes made by this.")
    ] = None,
    to_status: Annotated[
        Status | None, typer.Option(case_sensitive=False, help="Only changes to this status.")
    ] = None,
    kind: Annotated[
        list[ChangeKind] | None,
        typer.Option(
            case_sensitive=False,
            show_default="Status",
            help="Repeat it for several. Kinds other than Status go back a week.",
        ),
    ] = None,
    by_day: Annotated[
        bool, typer.Option("--by-day", help="Count each day's changes by their new status.")
    ] = False,
    timezone: Annotated[
        str, typer.Option(help="For days, printed times, and times given without an offset.")
    ] = "UTC",
    limit: Limit = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """List changes, oldest first. --limit and a table keep the newest."""
    from persistence.views import change_views
    from persistence.views.search import project_names

    zone = zone_option(timezone)
    window = time_option("--since", since, zone), time_option("--until", until, zone)
    wanted = change_views.Filter(*window, project, source, to_status)
    show = partial(print_rows, as_json=as_json, as_csv=as_csv, limit=limit, if_empty=_NONE)
    kept = limit if as_json or as_csv else limit or TABLE_ROWS
    if kind and set(kind) != {ChangeKind.STATUS}:
        if source or to_status or by_day:
            text = "--source, --to-status and --by-day are for changes of status alone"
            raise typer.BadParameter(text, param_hint="--kind")
        logged, count = read(partial(change_views.logged, wanted=wanted, kinds=kind, limit=kept))
        for row in logged:
            row.recorded_at = row.recorded_at.astimezone(zone)
            row.held_until = row.held_until and row.held_until.astimezone(zone)
        show(logged, columns=change_views.LoggedChange.__struct_encode_fields__)
        if not limit:
            say_rows_left(count - len(logged))
        return
    if by_day:
        days = read(partial(change_views.by_day, wanted=wanted, timezone=zone.key))
        count, days = len(days), days[-kept:] if kept else days
        shown = [fields_of(day) for day in days]
        if not (as_json or as_csv):
            names = read(project_names)
            for fields, day in zip(shown, days, strict=True):
                fields["NetSalesByProject"] = ", ".join(
                    f"{names.get(key, key)}: {count}"
                    for key, count in day.net_sales_by_project.items()
                )
        show(shown, columns=change_views.Day.__struct_encode_fields__)
        if kept and not limit:
            say_rows_left(count - kept)
        return
    found = read(partial(change_views.newest, wanted=wanted, limit=kept))
    for each in found:
        each.recorded_at = each.recorded_at.astimezone(zone)
        each.created_at = each.created_at and each.created_at.astimezone(zone)
    show(found, columns=_COLUMNS)
    if len(found) == kept and not limit:
        say_rows_left(read(partial(change_views.count, wanted=wanted)) - len(found))
