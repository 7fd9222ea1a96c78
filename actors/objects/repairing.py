"""Tells flats their last words from before a rollback. Call each function inside a transaction."""

from collections.abc import Collection
from uuid import UUID

from actors.objects.editing import TheService, editing
from domain.objects import rollback
from infra.clock import new_id, utc_now
from infra.settings import Settings
from persistence.database import Connection
from persistence.rollbacks import last_words, notices, repairs


async def recall(connection: Connection, settings: Settings, ids: Collection[UUID]) -> None:
    """Make their lost hides and sales again."""
    async with editing(connection, settings, ids, TheService()) as edits:
        words = await last_words.unrecalled(connection, ids)
        for edit in edits:
            if word := words.get(edit.flat.id):
                rollback.recall(edit.flat, word, edit.say, utc_now())
    await last_words.mark_recalled(connection, list(words))


async def settle(connection: Connection, settings: Settings, ids: Collection[UUID]) -> None:
    """Compare them with their words, once the CRM's events have been read again."""
    disagreeing = []
    async with editing(connection, settings, ids, TheService()) as edits:
        due = await last_words.take(connection, ids)
        for edit in (each for each in edits if each.flat.id in due):
            flat, (word, is_outdated) = edit.flat, due[edit.flat.id]
            edit.steps += rollback.settle(
                flat, word, edit.say, new_id, utc_now(), is_outdated=is_outdated
            )
            if not is_outdated and rollback.disagrees(flat, word):
                disagreeing.append((flat.id, word.state, flat.state))
    await notices.raise_disagreements(connection, disagreeing)


async def heed_words(connection: Connection, settings: Settings, new: Collection[UUID]) -> None:
    """For flats that have just been created: a rollback may have undone their first import."""
    if ids := await last_words.among(connection, new):
        await recall(connection, settings, ids)
        if not await repairs.is_due(connection):
            await settle(connection, settings, ids)
