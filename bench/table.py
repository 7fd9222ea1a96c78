"""Figures beside their targets, and the machine that gave them."""

import platform
import re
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


def print_rows(rows: Iterable[Row]) -> None:
    print_table(("What", "Figure", "Target", ""), [(*row[:3], _VERDICTS[row.met]) for row in rows])
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    stdout.print(
        f"{psutil.cpu_count()} cores of {model[1] if model else platform.machine()}, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, Python {platform.python_version()}"
    )
