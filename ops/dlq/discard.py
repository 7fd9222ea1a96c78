"""Closing dead letters without applying their events."""

from collections.abc import AsyncIterator, Sequence

from domain.text import checked_text
from ops.dlq.results import DISCARDED, Result, result, unchanged
from ops.editor import Editor
from persistence import letter_repairs, letter_views
from persistence.database import Database
from persistence.letter_repairs import Stub

_PER_TRANSACTION = 1000


async def discard(
    database: Database, stubs: Sequence[Stub], editor: Editor, reason: str | None, *, dry_run: bool
) -> AsyncIterator[list[Result]]:
    resolution = f"discarded by {editor.name}"
    if reason is not None:
        resolution += f": {checked_text(reason, 'a reason (--reason)')}"
    # An object's letters go together: each new version costs a busy shard one of its attempts.
    ordered = sorted(stubs, key=lambda stub: stub.entity_id.int if stub.entity_id else 0)
    for start in range(0, len(ordered), _PER_TRANSACTION):
        ids = [stub.id for stub in ordered[start : start + _PER_TRANSACTION]]
        async with database.transaction() as connection:
            closed: set[int] = set()
            if not dry_run:
                closed = await letter_repairs.discard(connection, ids, editor.user_id, resolution)
            wanted = letter_views.Filter(ids=ids, closed_too=True)
            letters = await letter_views.letters(connection, wanted)
        yield [
            result(letter, DISCARDED, resolution)
            if letter.id in closed or not letter.closed_at
            else unchanged(letter)
            for letter in letters
        ]
