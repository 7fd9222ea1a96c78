"""Which of a file's headings are our columns, and a row's cells under them."""

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from ops.lists.amounts import why_not_the_price
from ops.lists.cell_text import Cell
from ops.lists.columns import COLUMNS, IGNORE, MAPPED, Headings, Meaning, key_of, usual_column
from ops.lists.limits import MAX_HEADING_CHARS

_BLOCK = key_of("Блок")


class Rival(NamedTuple):
    """A second heading for a column."""

    column: str
    at: int
    is_as_likely: bool


class Header:
    """Where each known column stands among a table's headings, or among a JSON object's keys."""

    def __init__(
        self,
        cells: Sequence[str],
        known: Headings,
        line: int,
        titles: Sequence[Sequence[str]] = (),
        sheet: str = "",
    ) -> None:
        """`titles` has the filled cells of each row above the header."""
        self.line, self.titles, self.sheet = line, titles, sheet
        self.headings = [_tidied(cell) for cell in cells]
        self.places: dict[str, int] = {}
        """In the order of `COLUMNS`."""
        self.rivals: list[Rival] = []
        self.unknown: list[int] = []
        self.other_prices: list[int] = []
        self.left_out: list[int] = []
        """Those that we would read, had a person not mapped them to `ignore`."""
        ranks: dict[str, int] = {}
        for index, rank, at in sorted(self._sort_out(known)):
            column = COLUMNS[index]
            if self.places.setdefault(column, at) == at:
                ranks[column] = rank
            else:
                # No status may be passed over, unless a person has chosen the other.
                is_as_likely = rank == ranks[column] or (
                    column == "Status" and ranks[column] != MAPPED
                )
                self.rivals.append(Rival(column, at, is_as_likely))

    def heading(self, column: str) -> str:
        return self.headings[self.places[column]]

    def _sort_out(self, known: Headings) -> list[tuple[int, int, int]]:
        """Gives the column's index, the rank and the place of each heading that we read."""
        found = []
        for at, meaning in enumerate(_meanings(self.headings, known)):
            if meaning is None:
                is_price = why_not_the_price(self.headings[at])
                (self.other_prices if is_price else self.unknown).append(at)
            elif meaning.column != IGNORE:
                found.append((COLUMNS.index(meaning.column), meaning.rank, at))
            elif usual_column(self.headings[at]):
                self.left_out.append(at)
        return found


class Look(Enum):
    """How a workbook may mark a row as gone, without a word."""

    STRUCK = "struck through"
    HIDDEN = "hidden"


class RawRow(NamedTuple):
    line: int
    header: Header
    cells: Sequence[Cell]
    """There may be fewer than headings, or more."""
    look: Look | None = None

    def text(self, at: int) -> str:
        return str(self.cells[at]).strip() if at < len(self.cells) else ""


def _tidied(heading: str) -> str:
    # A JSON key may hold half of a surrogate pair, which no answer could repeat.
    return " ".join(heading[:MAX_HEADING_CHARS].split()).encode(errors="replace").decode()


def _meanings(headings: Sequence[str], known: Headings) -> list[Meaning | None]:
    meanings = [known.meaning(heading) for heading in headings]
    sections = [(at, m) for at, m in enumerate(meanings) if m and m.column == "Section"]
    blocks = [at for at, m in sections if m.rank != MAPPED and key_of(headings[at]) == _BLOCK]
    if len(sections) > len(blocks):
        for at in blocks:  # A block that has sections of its own is a building.
            meanings[at] = Meaning("Building", len(COLUMNS))
    return meanings
