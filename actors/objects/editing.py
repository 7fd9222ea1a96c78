"""Changing objects from outside the shards: under their rows' locks, through the same actors."""

from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from uuid import UUID

from actors.objects.actor import ObjectActor
from actors.objects.repository import ObjectRepository
from actors.shard.unit_of_work import restore_waits
from domain.edits import Author
from domain.objects.property_object import PropertyObject
from domain.objects.statements import Statement
from infra.clock import utc_now
from infra.settings import Settings
from persistence.database import Connection
from persistence.events import journal
from persistence.objects import objects


class Edit:
    """One locked object, and who speaks about it."""

    def __init__(self, actor: ObjectActor, author: Author) -> None:
        assert actor.flat is not None
        self.flat: PropertyObject = actor.flat
        self.steps = actor.steps
        self.has_heard = False
        self._actor = actor
        self._author = author

    def say(self, statement: Statement) -> None:
        """It may raise `RefusedError`, and has then changed nothing."""
        self._actor.hear(statement, self._author)
        self.has_heard = True


@asynccontextmanager
async def editing(
    connection: Connection,
    settings: Settings,
    ids: Collection[UUID],
    author: Author,
    *,
    dry_run: bool = False,
) -> AsyncIterator[list[Edit]]:
    """An `Edit` for each stored object, in id order. Call it inside a transaction.

    When the block ends, the changed ones are saved with their history and outgoing events.
    """
    repository, now = ObjectRepository(settings), utc_now()
    flats = await objects.load(connection, ids, lock=not dry_run)
    actors = [repository.actor(flat) for flat in flats]
    await restore_waits(connection, repository.consumer, actors)
    await repository.load_letters(connection, actors)
    for actor in actors:
        actor.begin(now)
        actor.resume()
    edits = [Edit(actor, author) for actor in actors]
    yield edits
    for actor in actors:
        actor.finish()
    changed = [edit for edit in edits if edit.has_heard or edit.steps]
    if changed and not dry_run:
        await objects.save_edited(connection, [edit.flat for edit in changed], author.user_id)
        steps = [step for edit in changed for step in edit.steps]
        await journal.write(connection, repository.consumer, steps)
