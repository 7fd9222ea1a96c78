"""Changing objects from outside the shards: under their rows' locks, through the same actors."""

from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager
from uuid import UUID

from actors.objects.actor import ObjectActor
from actors.objects.repository import ObjectRepository
from domain.edits import Author
from domain.objects import rule
from domain.objects.property_object import PropertyObject
from domain.objects.statements import Statement
from domain.steps import Step
from infra.clock import utc_now
from infra.settings import Settings
from persistence.database import Connection
from persistence.events import journal
from persistence.objects import last_said, objects


class Edit:
    """One locked object, and who speaks about it."""

    __slots__ = ("_actor", "_author", "flat", "has_heard", "said_before", "steps")

    def __init__(self, actor: ObjectActor, author: Author) -> None:
        assert actor.flat is not None
        self.flat: PropertyObject = actor.flat
        self.steps = actor.steps
        self.said_before = self.flat.last_said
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
    flats = await objects.load_whole(connection, ids, lock=not dry_run)
    actors = [repository.actor(flat) for flat in flats]
    await repository.load_pending(connection, actors)
    for actor in actors:
        actor.begin(now)
        actor.resume()
    edits = [Edit(actor, author) for actor in actors]
    yield edits
    pairs = zip(edits, actors, strict=True)
    changed = {
        edit: actor for edit, actor in pairs if edit.has_heard or edit.steps or actor.rechecks
    }
    if changed and not dry_run:
        await objects.save_whole(connection, [edit.flat for edit in changed], author.user_id)
        listed = [edit.flat for edit in changed if edit.flat.last_said is not edit.said_before]
        await last_said.store(connection, listed)
        await _store_steps(connection, repository, list(changed.values()))


async def create(
    connection: Connection,
    settings: Settings,
    new: Sequence[tuple[PropertyObject, Sequence[Statement]]],
    author: Author,
) -> list[Step]:
    """Store objects, each as its first statements and its earlier events leave it."""
    repository, now = ObjectRepository(settings), utc_now()
    actors = [repository.actor(flat) for flat, _ in new]
    await repository.load_pending(connection, actors)
    for actor, (flat, statements) in zip(actors, new, strict=True):
        actor.begin(now)
        actor.steps.append(rule.create(flat, statements, author, now))
        actor.resume()
    flats = [flat for flat, _ in new]
    await objects.add(connection, flats, author.user_id)
    await last_said.store(connection, flats)
    return await _store_steps(connection, repository, actors)


async def _store_steps(
    connection: Connection, repository: ObjectRepository, actors: Sequence[ObjectActor]
) -> list[Step]:
    await repository.finish(connection, actors)
    steps = [step for actor in actors for step in actor.steps]
    await journal.write(connection, repository.consumer, steps)
    return steps
