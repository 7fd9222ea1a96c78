"""CSV as spreadsheets save it: any usual separator, with titles and blank rows around the table."""

import csv
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from infra.errors import UserError
from ops.files.lines import FileFaults, folded, place_names
from ops.objects.cells import GUID, PARSERS, REQUIRED

_SEPARATORS = ",;\t|"
_HEADER_WITHIN_ROWS = 50


def sheet_rows(lines: Sequence[str], faults: FileFaults) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's first line, and its cells by column."""
    separator, header, header_end = _find_header(lines, faults)
    places = place_names(header, PARSERS, header_end, faults)
    for name in REQUIRED:
        if name not in places:
            faults.add(header_end, f"the header has no {name} column")
    for number, title in enumerate(lines[: header_end - 1], 1):
        if len(GUID.findall(title)) >= len(REQUIRED):
            faults.add(number, f"an object stands above the header, on line {header_end}")
    faults.refuse_if_faulty()

    width = max(place for place, name in enumerate(header, 1) if name.strip())
    reader = csv.reader(lines[header_end:], delimiter=separator, skipinitialspace=True, strict=True)
    number = header_end + 1
    try:
        for cells in reader:
            if "".join(cells[width:]).strip():
                advice = f"if a value holds {separator!r}, put it in double quotes"
                faults.add(number, f"more cells than the header names; {advice}")
            elif "".join(cells).strip() and cells != header:
                yield number, {name: cells[at] for name, at in places.items() if at < len(cells)}
            number = header_end + reader.line_num + 1
    except csv.Error as error:
        faults.add(number, f"cannot read on from here ({error}); check the double quotes")


def _find_header(lines: Sequence[str], faults: FileFaults) -> tuple[str, list[str], int]:
    """The separator is the one that makes a row into column names. Also gives its last line."""
    required = {folded(name) for name in REQUIRED}
    for separator in _SEPARATORS:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        with suppress(csv.Error):
            for cells in islice(reader, _HEADER_WITHIN_ROWS):
                if len(required.intersection(map(folded, cells))) > 1:
                    return separator, cells, reader.line_num
    raise UserError(
        f"Found no header in the first {_HEADER_WITHIN_ROWS} rows of {faults.path}. Expected "
        f"UTF-8 CSV whose header names {', '.join(REQUIRED)}, or one JSON object on each line."
    )
