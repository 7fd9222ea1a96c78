"""`concerns list` and `ack`."""

from functools import partial
from typing import Annotated

import typer

from ops.cli.common import AsJson, By, Limit, RequiredReason, editor_of, read, with_database
from ops.cli.lists import AsCsv
from ops.terminal.output import print_json, print_rows, say

app = typer.Typer(help="What needs a person: terminated sales, second sales, rollbacks and gaps.")


@app.command("list")
def list_(limit: Limit = None, as_json: AsJson = False, as_csv: AsCsv = False) -> None:
    """List what nobody has dealt with yet, oldest first."""
    from persistence.events.concerns import Concern, open_concerns

    found, columns = read(partial(open_concerns, limit=limit)), Concern.__struct_encode_fields__
    print_rows(found, as_json, columns, if_empty="No open concerns.", as_csv=as_csv, limit=limit)


@app.command()
def ack(
    ids: Annotated[list[str], typer.Argument(metavar="ID", help="From `concerns list`.")],
    reason: RequiredReason,
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Close concerns that need nothing more. It changes no object's status."""
    from ops.health.concerns import acknowledge

    closed = with_database(partial(acknowledge, ids=ids, editor=editor_of(by), reason=reason))
    if as_json:
        print_json(closed)
    say(f"Acknowledged: {', '.join(each.id for each in closed)}.")
