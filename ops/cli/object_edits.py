"""The `objects` commands that edit flats."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Annotated
from uuid import UUID

import typer

from domain import edits
from domain.state import State
from ops.cli.common import (
    AsJson,
    By,
    ObjectId,
    OptionalReason,
    Reason,
    author,
    with_database,
)
from ops.terminal.output import print_record

app = typer.Typer()


@app.command()
def hide(
    object_id: ObjectId, reason: OptionalReason = None, by: By = None, as_json: AsJson = False
) -> None:
    """Take a Free object off sale."""
    _edit(object_id, edits.hide, "Hide", reason, by, as_json)


@app.command()
def unhide(
    object_id: ObjectId, reason: OptionalReason = None, by: By = None, as_json: AsJson = False
) -> None:
    """Put a Hidden object back on sale."""
    _edit(object_id, edits.unhide, "Unhide", reason, by, as_json)


@app.command()
def release(
    object_id: ObjectId,
    deal: Annotated[UUID, typer.Option(help="The deal that holds it. Any other is refused.")],
    reason: Reason,
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Free an object whose hold the CRM has ended without telling us."""
    _edit(object_id, partial(edits.release, deal_id=deal), "Release", reason, by, as_json)


@app.command()
def relist(object_id: ObjectId, reason: Reason, by: By = None, as_json: AsJson = False) -> None:
    """Put a Sold object back on sale. Sales dated before now are then skipped as stale."""
    _edit(object_id, edits.relist, "Relist", reason, by, as_json)


def _edit(
    object_id: UUID,
    rule: Callable[[State, datetime], State],
    name: str,
    reason: str | None,
    by: str | None,
    as_json: bool,
) -> None:
    from ops.editor import Editor
    from ops.objects.edits import edit_object

    editor = Editor(author(by))
    step = with_database(
        partial(
            edit_object, object_id=object_id, rule=rule, name=name, editor=editor, reason=reason
        )
    )
    record = {
        "PropertyObjectId": object_id,
        "FromStatus": step.from_status,
        "Status": step.to_status,
        "Sequence": step.sequence,
        "UpdatedByUserId": editor.user_id,
    }
    print_record(record, as_json)
