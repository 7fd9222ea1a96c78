"""`python -m bench [SCENARIO…]`."""

from pathlib import Path
from typing import Annotated

import typer
import uvloop

from bench.figures import Figures
from bench.lab import open_lab
from bench.scenarios import SCENARIOS, Bench, saved
from bench.table import print_rows
from bench.workloads import Shape
from infra.errors import UserError
from ops.terminal.output import say

_BY_DEFAULT = "compare", "latency", "idle", "aged"


def main(
    names: Annotated[
        list[str] | None,
        typer.Argument(help=f"Any of {', '.join(SCENARIOS)}. Default: the first four."),
    ] = None,
    scale: Annotated[
        float, typer.Option(min=0.01, max=10, help="Multiplies every size and duration.")
    ] = 1,
    runs: Annotated[int, typer.Option(min=1, help="Runs behind each median.")] = 3,
    workload: Annotated[
        Shape | None,
        typer.Option(help="Default: both in compare, and in-order in shards and profile."),
    ] = None,
    rate: Annotated[
        float | None,
        typer.Option(min=1, help="Events a second in latency and soak. Default: 2000."),
    ] = None,
    env: Annotated[
        list[str] | None, typer.Option(help="NAME=VALUE for the service. Repeatable.")
    ] = None,
    attach: Annotated[
        str | None,
        typer.Option(help="A profiler to run on each process in profile; has {name} and {pid}."),
    ] = None,
    show: Annotated[bool, typer.Option("--show", help="Only print the saved figures.")] = False,
) -> None:
    """Measure the service against a Spring Kafka consumer, and against its targets."""
    names = names or list(_BY_DEFAULT)
    if unknown := set(names) - set(SCENARIOS):
        raise typer.BadParameter(f"no scenario is called {', '.join(sorted(unknown))}")
    folder = Path("reports") / ("bench" if scale == 1 else f"bench-scale-{scale:g}")
    if show:
        found = filter(None, (saved(folder, name) for name in names))
        print_rows(row for figures in found for row in figures.rows())
        return
    shapes = [workload] if workload else list(Shape)
    environment = {name: value for name, _, value in (each.partition("=") for each in env or ())}
    measured: list[Figures] = []
    try:
        with open_lab() as lab:
            bench = Bench(lab, folder, scale, runs, shapes, rate, environment, attach)
            for name in names:
                measured.append(uvloop.run(bench.measure(name)))
    except UserError as error:
        say(str(error))
        raise typer.Exit(1) from None
    finally:
        print_rows(row for figures in measured for row in figures.rows())


app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
app.command()(main)
app(prog_name="python -m bench")
