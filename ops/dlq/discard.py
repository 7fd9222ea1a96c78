"""Closing dead letters without applying their events."""

from collections.abc import AsyncIterator, Sequence
from uuid import UUID

from actors.objects.editing import look_at
from actors.objects.repository import ObjectRepository
from domain.edits import Action
from domain.objects.crm_events import CHESSBOARD
from domain.steps import Step
from infra.batches import batched
from infra.errors import UserError
from ops.dlq.results import DISCARDED, Result, result, unchanged
from ops.editor import Editor, checked_reason
from persistence.database import Database
from persistence.events import edit_log, history, letters
from persistence.objects import object_edits, objects
from persistence.views import letter_views
from persistence.views.letter_repairs import Stub
from persistence.views.letter_views import Letter

_PER_TRANSACTION = 1000


async def going_on_sale(database: Database, stubs: Sequence[Stub], max_changes: int) -> int:
    """How many objects only these letters keep off sale. More than `max_changes` are refused."""
    chosen, ids, count = {stub.fingerprint for stub in stubs}, _objects_of(stubs), 0
    async with database.connection() as connection:
        doubted = await objects.kept_by_doubt(connection, ids)
        for some in batched(doubted, _PER_TRANSACTION):
            edits = await look_at(connection, database.settings, some)
            count += sum(all(d.key in chosen for d in edit.flat.doubts) for edit in edits)
    if count > max_changes:
        raise TooManyGoOnSaleError(
            f"Nothing was discarded: that would put {count:,} objects on sale, and the limit is "
            f"{max_changes:,}. A reconciliation with the CRM answers these letters safely."
        )
    return count


class TooManyGoOnSaleError(UserError):
    pass


async def discard(
    database: Database, stubs: Sequence[Stub], editor: Editor, reason: str | None, *, dry_run: bool
) -> AsyncIterator[list[Result]]:
    """Ask `going_on_sale` first."""
    why = "" if reason is None else f": {checked_reason(reason)}"
    resolution, repository = f"discarded by {editor.name}{why}", ObjectRepository(database.settings)
    # An object's letters go together: each new revision costs a busy shard one of its attempts.
    ordered = sorted(stubs, key=lambda stub: stub.entity_id.int if stub.entity_id else 0)
    for some in batched(ordered, _PER_TRANSACTION):
        ids, locked = [stub.id for stub in some], []
        async with database.transaction() as connection:
            closed: set[int] = set()
            if not dry_run:
                # The objects come first, as in a shard's commit, so that the two cannot deadlock.
                await object_edits.limit_lock_waits(connection)
                locked = await objects.lock(connection, _objects_of(some))
                closed = await letters.discard(connection, ids, resolution)
            wanted = letter_views.Filter(ids=ids, closed_too=True)
            found = await letter_views.letters(connection, wanted)
            discarded = [letter for letter in found if letter.id in closed]
            for name in {letter.consumer for letter in discarded}:
                notes = [_note(each, editor, why) for each in discarded if each.consumer == name]
                await history.add(connection, name, notes)
                await edit_log.add(connection, name, notes)
            await repository.heed_letters(connection, locked)
        yield [
            result(letter, DISCARDED, resolution)
            if letter.id in closed or not letter.closed_at
            else unchanged(letter)
            for letter in found
        ]


def _objects_of(stubs: Sequence[Stub]) -> set[UUID]:
    return {s.entity_id for s in stubs if s.entity_id and s.consumer == CHESSBOARD.name}


def _note(letter: Letter, editor: Editor, why: str) -> Step:
    reason = f"dead letter {letter.id} ({letter.event_type}){why}"
    entity_id = letter.property_object_id if letter.consumer == CHESSBOARD.name else letter.deal_id
    return editor.note(Action.DISCARD, reason, entity_id, letter.deal_id)
