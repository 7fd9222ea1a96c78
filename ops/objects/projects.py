"""Making and naming a project."""

from uuid import UUID

from domain.changes import ChangeKind
from domain.errors import RefusedError
from domain.text import checked_text
from domain.wire.envelope import Wire
from infra.clock import new_id
from infra.errors import UserError
from ops.lists.cells import MAX_LABEL_CHARS, label
from persistence.database import Connection, Database
from persistence.events import change_log, projects
from persistence.objects import object_edits


class CreatedProject(Wire):
    project_id: UUID
    name: str
    tenant_id: UUID
    is_new: bool


async def create_project(database: Database, name: str, tenant_id: UUID) -> CreatedProject:
    if not tenant_id.int:
        raise RefusedError("the all-zero GUID is no tenant")
    name, proposed = _checked(name), new_id()
    async with database.transaction() as connection:
        project_id = await projects.create(connection, proposed, name, tenant_id)
    return CreatedProject(project_id, name, tenant_id, is_new=project_id == proposed)


async def rename_project(database: Database, project_id: UUID, name: str) -> str:
    """Gives the name as it is stored. Every object shows it, so readers are told of each."""
    name = _checked(name)
    async with database.transaction() as connection:
        await require_project(connection, project_id)
        renamed = await projects.rename(connection, project_id, name)
        await change_log.note(connection, ChangeKind.DETAILS, renamed)
    return name


async def require_project(connection: Connection, project_id: UUID) -> None:
    if not await object_edits.has_project(connection, project_id):
        raise UserError(f"There is no project {project_id}. See `chessboard projects list`.")


def _checked(name: str) -> str:
    return label(checked_text(name, "a project's name (--name)", MAX_LABEL_CHARS))
