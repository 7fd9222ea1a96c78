"""Objects as JSON: one on each line, or one array of them, which `objects list --json` writes."""

from collections.abc import Iterator, Sequence

import msgspec
from msgspec import Raw

from infra.errors import UserError
from ops.files.lines import FileFaults, json_objects
from ops.lists.cell_text import Verbatim
from ops.lists.columns import Header, Headings
from ops.lists.sheet import Row
from ops.lists.workbook import Cell

_SCALAR: msgspec.json.Decoder[str | int | float | None] = msgspec.json.Decoder(
    str | int | float | None
)


def json_rows(
    lines: Sequence[str], known: Headings, faults: FileFaults, *, is_array: bool
) -> Iterator[Row]:
    headers: dict[tuple[str, ...], Header] = {}
    for line, fields in json_objects(_items(lines, faults) if is_array else lines, faults):
        keys, values = tuple(fields), list(fields.values())
        header = headers.get(keys) or headers.setdefault(keys, Header(keys, known, line, faults))
        cells: list[Cell] = [""] * len(values)
        for column, at in (*header.places.items(), *(("", at) for at in header.unknown)):
            try:
                if (value := _SCALAR.decode(values[at])) is not None:
                    cells[at] = Verbatim(value) if isinstance(value, str) else value
            except msgspec.DecodeError:
                if column:
                    tell = faults.add if column in header.strict else faults.warn
                    tell(line, "expected text, a number or null", column)
        yield Row(line, header, cells)


def _items(lines: Sequence[str], faults: FileFaults) -> list[str]:
    faults.unit = "row"
    try:
        items = msgspec.json.decode("".join(lines), type=list[Raw])
    except (msgspec.DecodeError, RecursionError) as error:
        raise UserError(f"Expected one whole JSON array in {faults.name} ({error}).") from None
    return [str(item, "utf-8") for item in items]
