"""What a project remembers of how to read its developer's own list."""

from uuid import UUID

import msgspec

from domain.objects.kind import Kind
from domain.state import Status
from domain.wire.envelope import Wire
from persistence.database import Connection


class Mapping(Wire):
    columns: dict[str, str] = {}  # noqa: RUF012
    """A column's name, or `ignore`, by the list's heading."""
    statuses: dict[str, Status] = {}  # noqa: RUF012
    kinds: dict[str, Kind] = {}  # noqa: RUF012
    timezone: str | None = None


async def load(connection: Connection, project_id: UUID) -> Mapping:
    query = "select mapping::text from projects where id = $1"
    return msgspec.json.decode(await connection.fetchval(query, project_id) or "{}", type=Mapping)


async def save(connection: Connection, project_id: UUID, mapping: Mapping) -> None:
    if mapping == await load(connection, project_id):
        return  # Or the project's row would stay locked against its recount.
    await connection.execute(
        """
        insert into projects (id, mapping) values ($1, $2::text::jsonb)
        on conflict (id) do update set mapping = excluded.mapping
        """,
        project_id,
        msgspec.json.encode(mapping).decode(),
    )
