"""What the commands about deals share: running one against the database, and printing rows."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import TypeVar
from uuid import UUID

import msgspec

from domain.deals.deliveries import Delivery
from infra.telemetry import Telemetry
from ops.backends import current_settings, open_database
from ops.cli.output import print_json, print_table
from ops.deals.producer import Producer
from persistence.database import Connection
from persistence.deals import deliveries

R = TypeVar("R")


def produce(action: Callable[[Producer], Awaitable[R]]) -> R:
    """Make a change. The log lines of what it published go to standard error."""
    settings = current_settings()
    telemetry = Telemetry("crm", settings.log_level)

    async def run() -> R:
        async with open_database(settings) as database:
            return await action(Producer(database, telemetry))

    result = asyncio.run(run())
    sys.stderr.write(telemetry.collect().logs.decode())
    return result


def query(action: Callable[[Connection], Awaitable[R]]) -> R:
    settings = current_settings()

    async def run() -> R:
        async with open_database(settings) as database, database.connection() as connection:
            return await action(connection)

    return asyncio.run(run())


def fields_of(value: msgspec.Struct) -> dict[str, object]:
    """By their names on the wire."""
    return dict(zip(value.__struct_encode_fields__, msgspec.structs.astuple(value), strict=True))


def print_rows(rows: Sequence[Mapping[str, object]], columns: Sequence[str], as_json: bool) -> None:
    """JSON has every field; a table has the given columns."""
    if as_json:
        print_json(rows)
    else:
        print_table(columns, ([row[column] for column in columns] for row in rows))


def print_deliveries(
    kind: type[Delivery], deal_id: UUID | None, columns: Sequence[str], as_json: bool
) -> None:
    found = query(lambda connection: deliveries.find(connection, kind, deal_id))
    rows = [{"MessageId": each.message_id} | fields_of(each.payload) for each in found]
    print_rows(rows, columns if deal_id else ["DealId", *columns], as_json)
