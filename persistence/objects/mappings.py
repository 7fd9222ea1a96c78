"""Each project's saved mapping."""

from uuid import UUID

import msgspec

from domain.objects.list_mapping import ListMapping
from persistence.database import Connection


async def load(connection: Connection, project_id: UUID) -> ListMapping:
    query = "select mapping::text from projects where id = $1"
    return msgspec.json.decode(
        await connection.fetchval(query, project_id) or "{}", type=ListMapping
    )


async def save(connection: Connection, project_id: UUID, mapping: ListMapping) -> None:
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
