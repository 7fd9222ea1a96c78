"""`pause` and `resume`, of the reading and of the sweep alone."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from infra.errors import UserError
from ops.cli.common import AsJson, By, editor_of, read, with_database
from ops.cli.lists import DryRun, time_option
from ops.terminal.output import (
    fields_of,
    plain,
    print_json,
    print_record,
    print_rows,
    progress_bar,
    say,
)

if TYPE_CHECKING:
    from persistence.service.pauses import Brake, Pause

app = typer.Typer()
sweep = typer.Typer(help="The sweep frees holds whose timers ran out and whose release never came.")

Why = Annotated[str, typer.Option(help="Why. `status` shows it.")]

_DRY_RUN = "Dry run, nothing was changed."


@app.command()
def pause(reason: Why, dry_run: DryRun = False, by: By = None, as_json: AsJson = False) -> None:
    """Stop reading the CRM's topics, and the sweep, in every copy and across restarts.

    Edits, the API and publishing go on.
    """
    from persistence.service.pauses import Brake, current

    if dry_run:
        _print_pause(read(partial(current, brake=Brake.READING)), as_json)
        say(f"{_DRY_RUN} A pause stops the reading and the sweep until `chessboard resume`.")
    else:
        _pause(Brake.READING, reason, by, as_json)


@app.command()
def resume(
    set_aside_until: Annotated[
        str | None,
        typer.Option(
            metavar="TIME",
            help="Unread events created up to then become dead letters, which only `dlq replay` "
            "tries. An ISO time (UTC without an offset), or an age such as 10m.",
        ),
    ] = None,
    dry_run: DryRun = False,
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Read the CRM's topics again. --dry-run counts the unread events by type."""
    from ops.dlq.setting_aside import set_aside
    from ops.health import brakes
    from ops.servers.backends import current_settings
    from persistence.service.pauses import Brake, current

    editor, until = editor_of(by), time_option("--set-aside-until", set_aside_until)
    is_paused = bool(read(partial(current, brake=Brake.READING)))
    if until and not is_paused:
        raise UserError("Events can be set aside only while reading is paused. It is not.")
    found = []
    if until or dry_run:
        with progress_bar() as bar:
            task = bar.add_task("Reading the unread events", total=None)
            work = partial(
                set_aside,
                until=until,
                editor=editor,
                on_progress=lambda read, of: bar.update(task, completed=read, total=of),
                dry_run=dry_run,
            )
            found = with_database(work, current_settings(kafka=True))
    count = sum(each.set_aside for each in found)
    if not dry_run:
        why = f"set aside up to {plain(until)}: {count}" if until else ""
        with_database(partial(brakes.resume, brake=Brake.READING, editor=editor, reason=why))
    record = {"Paused": is_paused and dry_run, "SetAside": count}
    if as_json:
        print_json(record | {"DryRun": dry_run, "Events": found})
    else:
        print_rows(found, as_json=False, if_empty="No event is unread." if dry_run else "")
        print_record(record, as_json=False)
    if dry_run:
        say(_DRY_RUN)
    elif count:
        say(
            "True events may be among those set aside. Compare the board with a fresh export of "
            "the CRM now: `chessboard objects reconcile FILE --as-of TIME`."
        )


@sweep.command("pause")
def pause_sweep(reason: Why, by: By = None, as_json: AsJson = False) -> None:
    """Stop the sweep in every copy of the service until `sweep resume`, restarts included."""
    from persistence.service.pauses import Brake

    _pause(Brake.SWEEP, reason, by, as_json)


@sweep.command("resume")
def resume_sweep(by: By = None, as_json: AsJson = False) -> None:
    """Let the sweep run again. It then frees the holds that ran out meanwhile."""
    from ops.health import brakes
    from persistence.service.pauses import Brake

    with_database(partial(brakes.resume, brake=Brake.SWEEP, editor=editor_of(by)))
    _print_pause(None, as_json)


def _pause(brake: "Brake", reason: str, by: str | None, as_json: bool) -> None:
    from ops.editor import checked_reason
    from ops.health import brakes

    editor, reason = editor_of(by), checked_reason(reason)
    found = with_database(partial(brakes.pause, brake=brake, editor=editor, reason=reason))
    _print_pause(found, as_json)


def _print_pause(found: "Pause | None", as_json: bool) -> None:
    print_record({"Paused": bool(found)} | (fields_of(found) if found else {}), as_json)
