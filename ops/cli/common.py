"""The options that commands share, and their way to the database.

Every command's module imports this one, so heavy imports wait inside the functions.
"""

import asyncio
import getpass
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any, TypeVar
from uuid import UUID

import typer

from infra.errors import UserError
from ops.terminal.output import plain, say

if TYPE_CHECKING:
    from infra.settings import Settings
    from ops.deals.producer import Producer
    from ops.editor import Editor
    from persistence.database import Connection, Database

T = TypeVar("T")

_PROJECTS_SUGGESTED = 10

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Limit = Annotated[int | None, typer.Option(min=1, max=10**9, help="At most this many rows.")]
ObjectId = Annotated[UUID, typer.Argument(metavar="ID", help="The object's PropertyObjectId.")]
RequiredReason = Annotated[str, typer.Option(help="Why. The object's history keeps it.")]
OptionalReason = Annotated[str | None, typer.Option(help="Why. The object's history keeps it.")]
By = Annotated[
    str | None, typer.Option(help="Who does this: a name or a user's GUID.", show_default="login")
]


def editor_of(by: str | None) -> "Editor":
    from ops.editor import Editor

    try:
        return Editor(getpass.getuser() if by is None else by)
    except (KeyError, OSError):
        raise UserError("This account has no login name. Name yourself with --by.") from None


def with_database(
    work: Callable[["Database"], Awaitable[T]], settings: "Settings | None" = None, **options: float
) -> T:
    """`options` are those of `open_database`."""
    from ops.servers.backends import current_settings, open_database

    async def run() -> T:
        async with open_database(settings or current_settings(), **options) as database:
            return await work(database)

    return asyncio.run(run())


def read(query: Callable[["Connection"], Awaitable[T]]) -> T:
    async def run(database: "Database") -> T:
        async with database.connection() as connection:
            return await query(connection)

    return with_database(run)


def project_option(description: str) -> Any:
    """For `Annotated[UUID | None, ...]`. Only a name is looked up: an id may be a new project's."""
    return typer.Option(parser=project_id, metavar="ID|NAME", help=description)


def project_id(given: str) -> UUID:
    from domain.objects import labels
    from persistence.views.search import project_names

    with suppress(ValueError):
        return UUID(given)
    names = read(project_names)
    found = labels.named(given, names)
    if len(found) == 1:
        if names[found[0]] != given:
            say(f"Project: {names[found[0]]}")
        return found[0]
    if found:
        problem = f"{len(found)} projects fit the name “{given}”. Give the id of one:"
    else:
        problem = f"No project is named “{given}”. See `chessboard projects list`."
    near = (found or labels.resembling(given, names))[:_PROJECTS_SUGGESTED]
    raise UserError("\n".join([problem, *(f"  {each}  {plain(names[each])}" for each in near)]))


def produce(action: Callable[["Producer"], Awaitable[T]]) -> T:
    """Change a deal or a document. The log lines of what it published go to standard error."""
    from infra.telemetry import Telemetry
    from ops.deals.producer import Producer
    from ops.servers.backends import current_settings

    settings = current_settings()
    telemetry = Telemetry("crm", settings.log_level)
    result = with_database(lambda database: action(Producer(database, telemetry)), settings)
    sys.stderr.write(telemetry.collect().logs.decode())
    return result
