"""Finding a table among what people put around it: titles, a header of two rows, and totals."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from infra.errors import UserError
from ops.files.lines import FileFaults
from ops.lists import words
from ops.lists.amounts import why_not_the_price
from ops.lists.cell_text import Cell
from ops.lists.cells import GUID
from ops.lists.columns import AMOUNTS, ID, IDS, Headings
from ops.lists.header import Header

HEADER_WITHIN_ROWS = 50

_TOTAL = re.compile(r"\s*(итого?|всего|total)\b", re.IGNORECASE)
_DIGIT = re.compile(r"(?<![мМmM])[0-9]")
_NUMBER = re.compile(r"[0-9]{1,5}\w?")
_STATUSES = words.statuses({})


class Likeness(NamedTuple):
    """How much a row looks like a header. The greater is the likelier."""

    has_ids: bool
    has_number: bool
    known: int
    filled: int

    @property
    def has_key(self) -> bool:
        return self.has_ids or self.has_number


class Top(NamedTuple):
    """A table's first rows, and the one that is its header."""

    rows: Sequence[Sequence[str]]
    at: int
    likeness: Likeness


def top_of(rows: Sequence[Sequence[str]], known: Headings) -> Top:
    """The header is the first row that names the ids, or else the numbers, or else the most."""
    tops = []
    for at, cells in enumerate(rows[:HEADER_WITHIN_ROWS]):
        filled = _filled(cells)
        columns = known.columns(filled)
        has_ids = ID in columns or columns.issuperset(IDS[1:])
        count = len(columns) if len(columns) > 1 else 0
        tops.append(Top(rows, at, Likeness(has_ids, "Number" in columns, count, len(filled))))
    with_ids = (top for top in tops if top.likeness.has_ids)
    with_number = (top for top in tops if top.likeness.has_number)
    return next(with_ids, None) or next(with_number, None) or max(tops, key=lambda t: t.likeness)


def no_header(name: str, advice: str = "") -> UserError:
    return UserError(
        f"Found no header in the first {HEADER_WITHIN_ROWS} rows of {name}. Expected CSV, "
        f".xlsx or JSON with a {ID} or a Number column.{advice}"
    )


class Table:
    def __init__(
        self, top: Top, lines: Sequence[int], known: Headings, faults: FileFaults, sheet: str = ""
    ) -> None:
        """`lines` has the number of each row of `top`."""
        headings, self.height = _headings(top, known)
        """How many rows lie above the data."""
        above = top.rows[: top.at]
        titles = [filled for cells in above if (filled := _filled(cells))]
        self.header = Header(headings, known, lines[top.at], titles, sheet)
        self._header_words = {
            each for cells in top.rows[top.at : self.height] for each in _filled(cells)
        }
        for line, cells in zip(lines, above, strict=False):
            if self._is_object(cells):
                faults.add(line, f"an object stands above the header, on line {self.header.line}")

    def is_data(self, cells: Sequence[Cell]) -> bool:
        """False for a blank row, the header again, and a row of sums."""
        first = next(filter(str.strip, map(str, cells)), "")
        if not first:
            return False
        if first.strip() in self._header_words:
            return not self._header_words.issuperset(_filled(map(str, cells)))
        return not _TOTAL.match(first) or self._is_object([str(cell) for cell in cells], first)

    def _is_object(self, cells: Sequence[str], opening: str = "") -> bool:
        """For a row that would pass as a title or a total. `opening` is a total's first word."""
        under = {
            name: cells[at].strip() for name, at in self.header.places.items() if at < len(cells)
        }
        if any(GUID.fullmatch(under.get(name, "")) for name in (ID, "HoldDealId")):
            return True
        if ID in self.header.places or not _NUMBER.fullmatch(under.get("Number", "")):
            return False
        if _STATUSES.meaning(under.get("Status", "")):
            return True
        # A total counts and sums, and so leaves a label, a floor or a status blank.
        is_full = all(under.get(name) for name in self.header.places)
        return is_full and (not opening or opening.strip() == under.get("ProjectName"))


def _filled(cells: Iterable[str]) -> list[str]:
    return list(filter(None, map(str.strip, cells)))


def _headings(top: Top, known: Headings) -> tuple[list[str], int]:
    """The headings, joined where the header has two rows, and how many rows lie above the data."""
    above, own, below = (
        [cell.strip() for cell in top.rows[at]] if 0 <= at < len(top.rows) else []
        for at in range(top.at - 1, top.at + 2)
    )
    if _continues(own, below, known):
        named = known.columns(own)
        return [
            lower if known.columns([lower]) - named and not _is_telling(both, known) else both
            for both, lower in _joined(own, below)
        ], top.at + 2
    if len(filled := _filled(above)) == 1 and not any(own[: above.index(filled[0])]):
        return own, top.at + 1  # That is a title.
    # The row above may be notes, so it counts only where it tells something.
    return [
        both if _is_telling(both, known) and not known.columns([lower]) - {"Price"} else lower
        for both, lower in _joined(above, own)
    ], top.at + 1


def _joined(upper: Sequence[str], lower: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each column's two rows as one heading, and its lower row."""
    group = ""
    for high, low in zip_longest(upper, lower, fillvalue=""):
        # A heading merged across stands in its first column alone.
        group = high or (group if low else "")
        yield (low if low == group else f"{group} {low}".strip()), low
        group = group if low and low != high else ""


def _is_telling(heading: str, known: Headings) -> bool:
    return bool(known.meaning(heading) or why_not_the_price(heading))


def _continues(header: Sequence[str], row: Sequence[str], known: Headings) -> bool:
    """Whether the row is the header's second: words alone, and not an object's."""
    pairs = list(zip_longest(header, row, fillvalue=""))
    own = [(high, low) for high, low in pairs if low and low != high]
    if not own or any(_DIGIT.search(low) for _, low in own):
        return False
    if any(not high or known.meaning(f"{high} {low}") for high, low in own):
        return True
    under = known.columns([high for high, _ in own])
    return len(own) < sum(map(bool, header)) and under <= set(AMOUNTS)
