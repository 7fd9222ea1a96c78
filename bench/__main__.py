"""`python -m bench [SCENARIO…]`."""

import logging
import platform
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import psutil
import typer
import uvloop

from bench.figures import Figures
from bench.lab import POSTGRES_SETTINGS, Lab
from bench.scenarios import SCENARIOS, Bench, saved
from infra.errors import UserError
from ops.local.stack import throwaway_stack
from ops.terminal.output import print_table, say, stdout

_VERDICTS = {True: "met", False: "MISSED", None: ""}


def main(
    names: Annotated[
        list[str] | None,
        typer.Argument(help=f"Any of {', '.join(SCENARIOS)}. Default: all but profile."),
    ] = None,
    scale: Annotated[
        float, typer.Option(min=0.01, max=5, help="Multiplies every size and duration.")
    ] = 1,
    runs: Annotated[int, typer.Option(min=1, help="Runs behind each median.")] = 3,
    env: Annotated[
        list[str] | None, typer.Option(help="NAME=VALUE for the service. Repeatable.")
    ] = None,
    attach: Annotated[
        str | None,
        typer.Option(help="A profiler to run on each process in `profile`; has {name} and {pid}."),
    ] = None,
    show: Annotated[bool, typer.Option("--show", help="Only print the saved figures.")] = False,
) -> None:
    """Measure the service against its targets."""
    names = names or [name for name in SCENARIOS if name != "profile"]
    if unknown := set(names) - set(SCENARIOS):
        raise typer.BadParameter(f"no scenario is called {', '.join(sorted(unknown))}")
    folder = Path("reports") / ("bench" if scale == 1 else f"bench-scale-{scale:g}")
    if show:
        _print(filter(None, (saved(folder, name) for name in names)))
        return
    environment = {name: value for name, _, value in (each.partition("=") for each in env or ())}
    measured: list[Figures] = []
    try:
        with throwaway_stack(POSTGRES_SETTINGS) as stack:
            bench = Bench(Lab(stack), folder, scale, runs, environment, attach)
            for name in names:
                measured.append(uvloop.run(bench.measure(name)))
    except UserError as error:
        say(str(error))
        raise typer.Exit(1) from None
    finally:
        _print(measured)


def _print(measured: Iterable[Figures]) -> None:
    rows = [row for figures in measured for row in figures.rows()]
    print_table(("What", "Figure", "Target", ""), [(*row[:3], _VERDICTS[row.met]) for row in rows])
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    stdout.print(
        f"{psutil.cpu_count()} cores of {model[1] if model else platform.machine()}, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, Python {platform.python_version()}"
    )


logging.getLogger().addHandler(logging.NullHandler())
app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
app.command()(main)
app(prog_name="python -m bench")
