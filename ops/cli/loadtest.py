"""`loadtest`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from infra.errors import UserError
from ops.cli.common import AsJson
from ops.loadtest.workload import Plan, generate
from ops.terminal.output import (
    print_json,
    print_table,
    progress_bar,
    say,
    stderr,
    stdout,
)

if TYPE_CHECKING:
    from infra.settings import Settings
    from ops.loadtest.result import Result

app = typer.Typer()

_DEFAULT = Plan()


@app.command()
def loadtest(
    rate: Annotated[float, typer.Option(help="Messages a second.")] = _DEFAULT.rate,
    duration: Annotated[float, typer.Option(help="Seconds of sending.")] = _DEFAULT.duration_s,
    objects: Annotated[int, typer.Option(help="How many objects to create.")] = _DEFAULT.objects,
    hot_share: Annotated[
        float, typer.Option(help="Share of events that go to one object, 0 to 1.")
    ] = _DEFAULT.hot_share,
    duplicates: Annotated[
        float, typer.Option(help="Share of events sent twice, 0 to 1.")
    ] = _DEFAULT.duplicates,
    disorder: Annotated[
        float, typer.Option(help="Share of events overtaken by their object's next, 0 to 0.9.")
    ] = _DEFAULT.disorder,
    seed: Annotated[int, typer.Option(help="The same seed, the same histories.")] = _DEFAULT.seed,
    report: Annotated[
        Path | None, typer.Option(help="Write an HTML report here.", dir_okay=False)
    ] = None,
    against_deployment: Annotated[
        bool,
        typer.Option(
            "--against-deployment",
            help="Load the running service that the settings name, under a new tenant.",
        ),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Check the SLA and every result under load, on a throwaway stack. Exits 1 on a failure."""
    try:
        plan = Plan(rate, duration, objects, hot_share, duplicates, disorder, seed)
    except UserError as error:
        raise typer.BadParameter(str(error)) from None
    if report:
        report.parent.mkdir(parents=True, exist_ok=True)
        report.touch()  # Find out now, not after the run, that it cannot be written.

    from ops.loadtest import report as reports
    from ops.loadtest import targets

    with (targets.deployment if against_deployment else targets.throwaway)(say) as settings:
        result = _run(settings, plan)
    if as_json:
        print_json(result)
    else:
        print_table(reports.HEADINGS, reports.latency_rows(result))
    for line in (*reports.remarks(result), reports.verdict(result)):
        (stderr if as_json else stdout).print(line, soft_wrap=True)
    if report:
        report.write_text(reports.html(result), encoding="utf-8")
        say(f"Report: {report}")
    raise typer.Exit(0 if result.passed else 1)


def _run(settings: "Settings", plan: Plan) -> "Result":
    import uvloop

    from ops.loadtest.ids import Ids
    from ops.loadtest.objects import add_objects
    from ops.loadtest.run import run_load

    say(f"Preparing {plan.objects:,} objects and {plan.messages:,} messages.")
    workload, ids = generate(plan), Ids()
    uvloop.run(add_objects(settings, ids, plan.objects))
    say(f"Sending {plan.rate:g} messages a second for {plan.duration_s:g} s.")
    total = len(workload.order)
    with progress_bar() as progress:
        bar = progress.add_task("", total=total)

        def show(sent: int, status_events: int) -> None:
            text = f"{sent:,} sent, {status_events:,} status events read"
            if (
                not stderr.is_terminal
                and 10 * sent // total > 10 * progress.tasks[0].completed // total
            ):
                say(text)
            progress.update(bar, completed=sent, description=text)

        return uvloop.run(run_load(settings, workload, ids, on_progress=show))
