"""Changing objects from outside the shards: under their rows' locks, through the same actors."""

from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager
from uuid import UUID

from actors.objects.actor import ObjectActor
from actors.objects.repository import ObjectRepository
from domain.edits import Author
from domain.objects import rule
from domain.objects.property_object import SYSTEM_USER_ID, PropertyObject
from domain.objects.statements import Statement
from infra.clock import utc_now
from infra.settings import Settings
from persistence.database import Connection
from persistence.events import journal
from persistence.objects import last_said, objects


class TheService:
    """The author of what no person has said."""

    name, login, user_id = "chessboard", None, SYSTEM_USER_ID


class Edit:
    """One locked or new object, and who speaks about it."""

    __slots__ = ("_author", "actor", "flat", "has_heard", "said_before", "steps")

    def __init__(self, actor: ObjectActor, author: Author) -> None:
        assert actor.flat is not None
        self.actor = actor
        self.flat: PropertyObject = actor.flat
        self.steps = actor.steps
        self.said_before = self.flat.last_said
        self.has_heard = False
        self._author = author

    def say(self, statement: Statement) -> None:
        """It may raise `RefusedError`, and has then changed nothing."""
        self.actor.hear(statement, self._author)
        self.has_heard = True

    def create(self, statements: Sequence[Statement]) -> None:
        """Say a new object's first statements, and then the events that came before it."""
        self.steps.append(rule.create(self.flat, statements, self._author, self.actor.now))
        self.actor.resume()


class Editing:
    """Loads objects for one author, and stores what was said to them. Use it in a transaction."""

    def __init__(self, connection: Connection, settings: Settings, author: Author) -> None:
        self._connection = connection
        self._repository = ObjectRepository(settings)
        self._author = author

    async def load(self, ids: Collection[UUID], *, lock: bool = True) -> list[Edit]:
        """An `Edit` for each stored object, in id order."""
        edits = await self.begin(await objects.load_whole(self._connection, ids, lock=lock))
        for edit in edits:
            edit.actor.resume()
        return edits

    async def begin(self, flats: Sequence[PropertyObject]) -> list[Edit]:
        actors, now = [self._repository.actor(flat) for flat in flats], utc_now()
        await self._repository.load_pending(self._connection, actors)
        for actor in actors:
            actor.begin(now)
        return [Edit(actor, self._author) for actor in actors]

    async def save(self, edits: Sequence[Edit]) -> None:
        """The changed ones, with their history and outgoing events."""
        if changed := [
            each for each in edits if each.has_heard or each.steps or each.actor.rechecks
        ]:
            flats = [edit.flat for edit in changed]
            await objects.save_whole(self._connection, flats, self._author.user_id)
            listed = [e.flat for e in changed if e.flat.last_said is not e.said_before]
            await last_said.store(self._connection, listed)
            await self._store_steps(changed)

    async def add(self, created: Sequence[Edit]) -> None:
        flats = [edit.flat for edit in created]
        await objects.add(self._connection, flats, self._author.user_id)
        await last_said.add(self._connection, flats)
        await self._store_steps(created)

    async def _store_steps(self, edits: Sequence[Edit]) -> None:
        connection, repository = self._connection, self._repository
        await repository.finish(connection, [edit.actor for edit in edits])
        await journal.write(connection, repository.consumer, [s for e in edits for s in e.steps])


@asynccontextmanager
async def editing(
    connection: Connection,
    settings: Settings,
    ids: Collection[UUID],
    author: Author,
    *,
    dry_run: bool = False,
) -> AsyncIterator[list[Edit]]:
    """Load the objects, and save them when the block ends."""
    work = Editing(connection, settings, author)
    yield (edits := await work.load(ids, lock=not dry_run))
    if not dry_run:
        await work.save(edits)


async def look_at(connection: Connection, settings: Settings, ids: Collection[UUID]) -> list[Edit]:
    """The objects as the rule sees them now. Nothing is locked, and nothing said is stored."""
    return await Editing(connection, settings, TheService()).load(ids, lock=False)
