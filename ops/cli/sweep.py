"""`sweep pause` and `resume`."""

from typing import TYPE_CHECKING, Annotated

import typer

from ops.cli.common import AsJson, By, author, with_database
from ops.terminal.output import fields_of, print_record

if TYPE_CHECKING:
    from persistence.database import Database
    from persistence.sweep_pause import Pause

app = typer.Typer(help="The sweep frees holds whose timers ran out and whose release never came.")


@app.command()
def pause(
    reason: Annotated[str, typer.Option(help="Why. `status` shows it.")],
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Stop the sweep in every copy of the service until `sweep resume`, restarts included."""
    from domain.crm_events import CHESSBOARD
    from ops.editor import Editor, checked_reason
    from persistence import journal, sweep_pause

    editor, reason = Editor(author(by)), checked_reason(reason)

    async def run(database: "Database") -> "Pause | None":
        async with database.transaction() as connection:
            if await sweep_pause.begin(connection, editor.name, editor.login, reason):
                await journal.write(connection, CHESSBOARD, [editor.note("PauseSweep", reason)])
            return await sweep_pause.current(connection)

    found = with_database(run)
    print_record({"Paused": bool(found)} | (fields_of(found) if found else {}), as_json)


@app.command()
def resume(by: By = None, as_json: AsJson = False) -> None:
    """Let the sweep run again. It then frees the holds that ran out meanwhile."""
    from domain.crm_events import CHESSBOARD
    from ops.editor import Editor
    from persistence import journal, sweep_pause

    editor = Editor(author(by))

    async def run(database: "Database") -> None:
        async with database.transaction() as connection:
            if await sweep_pause.end(connection):
                await journal.write(connection, CHESSBOARD, [editor.note("ResumeSweep", "")])

    with_database(run)
    print_record({"Paused": False}, as_json)
