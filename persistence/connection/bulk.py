"""Many values as one buffer. asyncpg encodes value by value, which costs several times as much."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from persistence.connection.connecting import Connection

_encoder = msgspec.json.Encoder()


def array(values: Sequence[Any]) -> str:
    """A Postgres array literal, for a parameter written `$1::text::uuid[]`.

    JSON spells ids, times, numbers and null as Postgres does. Its escapes for control characters
    differ, so this is not for outside text. In a condition, put the parameter in a subquery:
    otherwise a scan of the table parses the whole text again for each row.
    """
    return f"{{{_encoder.encode(values)[1:-1].decode()}}}"


def texts(values: Sequence[str | None]) -> str:
    """As `array`, for outside text."""
    if "\\" not in (literal := array(values)):
        return literal
    escaped = (each and each.replace("\\", "\\\\").replace('"', '\\"') for each in values)
    return "{" + ",".join("null" if each is None else f'"{each}"' for each in escaped) + "}"


def arrays(rows: Iterable[tuple[Any, ...]]) -> list[str]:
    """The rows as one array literal per column, for `unnest`."""
    return [array(column) for column in zip(*rows, strict=True)]


async def copy(
    connection: Connection, table: str, columns: Sequence[str], rows: Sequence[tuple[Any, ...]]
) -> None:
    """Insert rows of ids, times, numbers and any text."""
    lines = _encoder.encode_lines(rows)
    if b"\\" in lines:
        await connection.copy_records_to_table(table, columns=columns, records=rows)
        return
    # With nothing escaped, a JSON array without its brackets is a line of CSV.
    csv: Any = memoryview(lines.replace(b"]\n[", b"\n"))[1:-2]
    await connection.copy_to_table(table, columns=columns, source=csv, format="csv", null="null")
