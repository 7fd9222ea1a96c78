"""The Talent sync: add new objects, update labels, and sell what was sold elsewhere."""

from collections.abc import Iterable, Sequence
from uuid import UUID

from actors.objects import changes
from domain import edits
from domain.crm_events import CHESSBOARD
from domain.envelope import Wire
from infra.clock import utc_now
from infra.errors import UserError
from ops.editor import Editor
from ops.objects.edits import recount
from persistence import journal, object_import, objects
from persistence.database import Connection, Database
from persistence.object_import import ObjectRow, Owner

__all__ = ["ImportResult", "MovedObjectsError", "ObjectRow", "import_objects"]

_SALES_PER_STATEMENT = 5000
_ANALYZE_FROM_ROWS = 10_000


class ImportResult(Wire):
    rows: int
    created: int
    updated: int
    """Stored objects that got another section, floor or number."""
    sold: int
    unchanged: int
    status_kept: int
    """Stored objects whose row asks for a change of status that an import may not make."""


class MovedObjectsError(UserError):
    def __init__(self, owners: Sequence[Owner]) -> None:
        super().__init__(
            f"An import cannot change the tenant or project of object {owners[0].object_id}."
        )
        self.owners = owners


async def import_objects(
    database: Database, rows: Iterable[ObjectRow], editor: Editor
) -> ImportResult:
    """All or nothing. The rows have distinct ids, and are read once, so a generator will do."""
    async with database.transaction() as connection:
        total = await object_import.stage(connection, rows)
        if owners := await object_import.moved(connection):
            raise MovedObjectsError(owners)
        # The long insert comes first, so that it keeps no stored object locked.
        created = await object_import.add_new(connection, editor.user_id, utc_now())
        changing = await object_import.lock_changing(connection)
        updated = await object_import.relabel(connection, editor.user_id)
        sales = [object_id for object_id, is_sale in changing.items() if is_sale]
        for start in range(0, len(sales), _SALES_PER_STATEMENT):
            await _sell(connection, sales[start : start + _SALES_PER_STATEMENT], editor)
        status_kept = await object_import.count_other_statuses(connection)
    if created >= _ANALYZE_FROM_ROWS:
        async with database.connection() as connection:
            await object_import.analyze(connection)
    await recount(database)
    unchanged = total - created - len(changing)
    return ImportResult(total, created, updated, len(sales), unchanged, status_kept)


async def _sell(connection: Connection, ids: Sequence[UUID], editor: Editor) -> None:
    flats, now = await objects.load(connection, ids), utc_now()
    steps = [
        changes.edit(
            flat,
            edits.sell_elsewhere(flat.state, now),
            now,
            name="Import",
            author=editor.name,
            reason="sold outside the CRM",
        )
        for flat in flats
    ]
    await objects.save(connection, flats, editor.user_id)
    await journal.write(connection, CHESSBOARD, steps)
