"""The audit of the first invariant: no object is on sale while stored word says otherwise."""

from actors.objects.editing import look_at
from domain.objects.crm_events import CHESSBOARD
from domain.objects.statements import Statement
from domain.state import Status
from infra.batches import batched
from ops.objects.edits import OBJECTS_PER_TRANSACTION
from persistence.database import Database
from persistence.objects import objects
from persistence.views.audit import Breach, Finding


async def wrongly_free(database: Database) -> Finding:
    """Puts each suspect through the one rule, in one snapshot, and stores nothing."""
    breaches = []
    async with database.transaction() as connection:
        await connection.execute("set transaction isolation level repeatable read, read only")
        ids = await objects.free_with_word(connection, CHESSBOARD.name)
        for some in batched(ids, OBJECTS_PER_TRANSACTION):
            for edit in await look_at(connection, database.settings, some):
                edit.say(Statement())
                if (status := edit.flat.state.status) is not Status.FREE:
                    detail = f"Free, though its dead letters or its memory make it {status}"
                    breaches.append(Breach(str(edit.flat.id), detail))
    rule = "No object is Free while stored word says that it is held, sold or withdrawn"
    return Finding("never-wrongly-free", rule, breaches)
