"""Closing dead letters without applying their events."""

from collections.abc import AsyncIterator, Sequence

from domain.edits import Action
from domain.objects.crm_events import CHESSBOARD
from domain.steps import Step
from ops.dlq.results import DISCARDED, Result, result, unchanged
from ops.editor import Editor, checked_reason
from persistence.database import Database
from persistence.events import edit_log, history
from persistence.objects import object_edits
from persistence.views import letter_repairs, letter_views
from persistence.views.letter_repairs import Stub
from persistence.views.letter_views import Letter

_PER_TRANSACTION = 1000


async def discard(
    database: Database, stubs: Sequence[Stub], editor: Editor, reason: str | None, *, dry_run: bool
) -> AsyncIterator[list[Result]]:
    why = "" if reason is None else f": {checked_reason(reason)}"
    resolution = f"discarded by {editor.name}{why}"
    # An object's letters go together: each new version costs a busy shard one of its attempts.
    ordered = sorted(stubs, key=lambda stub: stub.entity_id.int if stub.entity_id else 0)
    for start in range(0, len(ordered), _PER_TRANSACTION):
        ids = [stub.id for stub in ordered[start : start + _PER_TRANSACTION]]
        async with database.transaction() as connection:
            closed: set[int] = set()
            if not dry_run:
                await object_edits.limit_lock_waits(connection)
                closed = await letter_repairs.discard(connection, ids, resolution)
            wanted = letter_views.Filter(ids=ids, closed_too=True)
            letters = await letter_views.letters(connection, wanted)
            discarded = [letter for letter in letters if letter.id in closed]
            for name in {letter.consumer for letter in discarded}:
                notes = [_note(each, editor, why) for each in discarded if each.consumer == name]
                await history.add(connection, name, notes)
                await edit_log.add(connection, name, notes)
        yield [
            result(letter, DISCARDED, resolution)
            if letter.id in closed or not letter.closed_at
            else unchanged(letter)
            for letter in letters
        ]


def _note(letter: Letter, editor: Editor, why: str) -> Step:
    reason = f"dead letter {letter.id} ({letter.event_type}){why}"
    entity_id = letter.property_object_id if letter.consumer == CHESSBOARD.name else letter.deal_id
    return editor.note(Action.DISCARD, reason, entity_id, letter.deal_id)
