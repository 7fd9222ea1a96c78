"""The chessboard in a terminal: floors down, sections across, status by colour and by word."""

from collections import defaultdict
from collections.abc import Sequence

from rich import box
from rich.table import Table
from rich.text import Text

from domain.state import Status
from ops.terminal.output import plain
from persistence.views.object_views import ObjectView

_STYLES: dict[str, str] = {
    Status.FREE: "green",
    Status.RESERVED: "black on yellow",
    Status.BOOKED: "bright_white on blue",
    Status.SOLD: "bright_white on red",
    Status.HIDDEN: "dim",
}


def board(flats: Sequence[ObjectView]) -> Table:
    landings: defaultdict[tuple[int, str | None], list[Text]] = defaultdict(list)
    for flat in flats:
        cell = Text(f" {plain(flat.number):>2} {flat.status:<8} ", _STYLES[flat.status])
        landings[flat.floor or 0, flat.section].append(cell)
    sections = list(dict.fromkeys(flat.section for flat in flats))
    table = Table(box=box.SQUARE, border_style="dim")
    table.add_column("Floor", justify="right")
    for section in sections:
        table.add_column(Text(f" Section {plain(section)}"))
    for floor in sorted({floor for floor, _ in landings}, reverse=True):
        table.add_row(str(floor), *(Text().join(landings[floor, each]) for each in sections))
    return table
