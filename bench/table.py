"""Figures beside their targets, and the machine that gave them."""

import platform
import re
import sysconfig
from collections.abc import Iterable
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

from ops.terminal.output import print_table, stdout

_VERDICTS = {True: "met", False: "MISSED", None: ""}


class Row(NamedTuple):
    what: str
    figure: str
    target: str = ""
    met: bool | None = None


def median_of(values: Iterable[float], unit: str, digits: int = 0) -> str:
    """With the range, if there are several."""
    low, *_, high = 2 * (ordered := sorted(values))
    spread = f" ({low:,.{digits}f} to {high:,.{digits}f})" if len(ordered) > 1 else ""
    return f"{median(ordered):,.{digits}f}{unit}{spread}"


def ratio_of(ours: Iterable[float], theirs: Iterable[float]) -> tuple[float, str]:
    """Of the medians. Its text has the range over the turns, in each of which both ran once."""
    turns = list(zip(ours, theirs, strict=True))
    ratio = median(own for own, _ in turns) / median(other for _, other in turns)
    each = sorted(own / other for own, other in turns)
    return ratio, f"{ratio:.2f}×" + (f" ({each[0]:.2f} to {each[-1]:.2f})" if each[1:] else "")


def python_build() -> str:
    """PGO and LTO make the service up to a fifth faster."""
    configured = sysconfig.get_config_var("CONFIG_ARGS")
    options = {"PGO": "--enable-optimizations", "LTO": "--with-lto"}
    told = (
        f"{'with' if flag in configured else 'without'} {name}" for name, flag in options.items()
    )
    version, compiler = platform.python_version(), platform.python_compiler()
    return f"Python {version} ({compiler}), configured {' and '.join(told)}"


def print_rows(rows: Iterable[Row]) -> None:
    print_table(("What", "Figure", "Target", ""), [(*row[:3], _VERDICTS[row.met]) for row in rows])
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    stdout.print(
        f"{psutil.cpu_count()} cores of {model[1] if model else platform.machine()}, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, {python_build()}"
    )
