"""The reader of each column."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from ops.lists import amounts, cells, words
from ops.lists.cell_text import Cell, text_of
from ops.lists.columns import ID, IDS, PLACE
from ops.lists.reading import Reading
from ops.lists.times import moment

_CELLS_REMEMBERED = 16_384
_SELDOM_REPEATED = ID, "Price"


class Readers:
    """Turns a cell into its column's value, or None if it is blank. Raises `BadCellError`."""

    def __init__(self, reading: Reading) -> None:
        self.statuses = words.statuses(reading.mapping.statuses)
        self.kinds = words.kinds(reading.mapping.kinds)
        time = partial(moment, zone=reading.timezone)
        self._parsers: dict[str, Callable[[str], Any]] = {
            **dict.fromkeys((*IDS, "HoldDealId"), cells.guid),
            **dict.fromkeys((*PLACE, "ProjectName"), cells.label),
            **dict.fromkeys(("ReservedUntil", "BookedUntil"), time),
            "SoldAt": partial(time, day_will_do=True),
            "Floor": cells.floor,
            "Rooms": cells.rooms,
            "Area": amounts.area,
            "Status": self.statuses.read,
            "Kind": self.kinds.read,
            "OffSale": words.reasons,
        }
        self._readers: dict[tuple[str, int], Callable[[Cell], Any]] = {}

    def of(self, column: str, price_scale: int) -> Callable[[Cell], Any]:
        if (column, price_scale) not in self._readers:
            parse = self._parsers.get(column) or partial(amounts.price, scale=price_scale)

            def read(cell: Cell) -> Any:
                return parse(text) if (text := text_of(cell, column)) else None

            # Most columns repeat a few values, and reading those once shortens a long list's time.
            remembering = lru_cache(_CELLS_REMEMBERED, typed=True)
            self._readers[column, price_scale] = (
                read if column in _SELDOM_REPEATED else remembering(read)
            )
        return self._readers[column, price_scale]
