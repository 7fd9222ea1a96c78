"""`run` and `migrate`."""

import asyncio
from contextlib import suppress
from enum import StrEnum
from typing import Annotated

import typer

from ops.cli.common import AsJson
from ops.terminal.output import print_record, say

app = typer.Typer()


class Sibling(StrEnum):
    NOTIFICATIONS = "notifications"
    MESSENGER = "messenger"
    DEALS = "deals"


@app.command()
def run(
    siblings: Annotated[
        list[Sibling] | None, typer.Option("--with", help="Also run this consumer. Repeatable.")
    ] = None,
    nodes: Annotated[
        int, typer.Option(min=1, help="First wait, up to 5 minutes, for this many Ray nodes.")
    ] = 1,
    shadow: Annotated[
        bool,
        typer.Option(
            "--shadow", help="Read in a group of its own and publish nothing, then or later."
        ),
    ] = False,
) -> None:
    """Run the service until SIGTERM. Applies the schema first, once older copies have gone."""
    from ops.service.startup import run_service

    consumers = ["chessboard", *sorted({each.value for each in siblings or ()})]
    with suppress(KeyboardInterrupt):  # A signal during start-up is a clean stop too.
        run_service(consumers, say, nodes, shadow=shadow)


@app.command()
def migrate(as_json: AsJson = False) -> None:
    """Bring the database's schema up to date. Refused while an older copy runs."""
    from ops.servers.backends import apply_migrations, current_settings
    from persistence.schema import LATEST

    applied = asyncio.run(apply_migrations(current_settings()))
    print_record({"SchemaVersion": LATEST, "MigrationsApplied": len(applied)}, as_json)
