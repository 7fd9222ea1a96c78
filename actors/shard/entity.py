"""The in-memory actor of one entity, and what a consumer must supply to have such actors.

An actor does no I/O. It turns commands into steps; its shard commits them or discards the actor.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from typing import Any, ClassVar, Generic, TypeVar
from uuid import UUID

from actors.shard.commands import Wake
from domain.outcomes import WAITING, ErrorCode, Outcome
from domain.steps import KAFKA, LETTER, WAIT, Origin, Step, Wait
from domain.wire.contracts import Consumer, Event
from infra.settings import Settings
from infra.telemetry import Telemetry
from persistence.database import Connection

MAX_WAITS = 500
"""How many of one entity's waiting events, and of its letters, a batch takes on."""


class EntitiesLockedError(Exception):
    """Another transaction is writing these entities, whose ids are the arguments."""


class EntityActor(ABC):
    """Holds events back, with growing delays, until the entity that they need is known."""

    __slots__ = (
        "_deferred",
        "horizon",
        "id",
        "is_partial",
        "lost_a_letter",
        "now",
        "settings",
        "steps",
    )

    not_found: ClassVar[ErrorCode]
    noun: ClassVar[str]

    now: datetime
    steps: list[Step]

    def __init__(self, entity_id: UUID, settings: Settings) -> None:
        self.id = entity_id
        self.settings = settings
        self._deferred: list[Wait] | None = None
        self.is_partial = False
        """Whether Postgres has waiting events or letters of this entity that the actor lacks."""
        self.lost_a_letter = False
        """Whether this batch gives one of its letters to another entity."""
        self.horizon: datetime | None = None
        """If it lacks waiting events, they are those from this time on."""

    @abstractmethod
    def is_ready_for(self, event: Event[Any]) -> bool:
        """False while the entity is unknown and the event cannot do without it."""

    @abstractmethod
    def handle(self, event: Event[Any], origin: Origin, note: str) -> None:
        """Decide, change this actor, and append the steps. `note` says why the event is late."""

    @staticmethod
    def order(event: Event[Any]) -> tuple[Any, ...]:
        """In which order the events that have waited are handled."""
        return event.created_at, *event.key

    @property
    def is_stored(self) -> bool:
        """Whether a row's version guards this actor. One without is never cached."""
        return True

    @property
    def settles_in_time_order(self) -> bool:
        """Whether it needs its oldest waiting events first, rather than those that are due."""
        return False

    @property
    def has_settled(self) -> bool:
        """Whether this batch did more than leave events waiting."""
        return any(step.outcome is not WAITING for step in self.steps)

    @property
    def status(self) -> str | None:
        """For the record of an event that the actor never sees."""
        return None

    def remember(self, event: Event[Any]) -> bool:
        """Keep a hash of the message on the entity's own row. False leaves it to the inbox."""
        return False

    def may_have_seen(self, event: Event[Any]) -> bool:
        """True for every message that `remember` took, and by chance for very few others."""
        return False

    def what_is_unknown(self) -> str:
        return f"unknown {self.noun}"

    def has_closed_letter(self, event: Event[Any]) -> bool:
        closing = (step for step in self.steps if step.origin is LETTER and not step.code)
        return any(step.event and step.event.key == event.key for step in closing)

    @property
    def weight(self) -> int:
        """Its share of the shard's memory limit."""
        return 1 + len(self._deferred or ())

    def restore(self, wait: Wait) -> None:
        """Take back an event that was waiting in Postgres."""
        if self._deferred is None:
            self._deferred = []
        self._deferred.append(wait)

    def begin(self, now: datetime) -> None:
        self.now = now
        self.steps = []

    def resume(self) -> None:
        """Do whatever has become possible since the actor was stored."""
        self._handle_deferred()

    def receive(self, event: Event[Any]) -> None:
        if self.is_ready_for(event):
            self.handle(event, KAFKA, "")
            self._handle_deferred()
        else:
            self._schedule_retry(event, KAFKA, retries=0)

    def replay(self, event: Event[Any], note: str) -> None:
        """A person is waiting for the result, so a replayed event never waits."""
        if self.has_closed_letter(event):
            return  # The release that was replayed before it has already closed its letter.
        if self.is_ready_for(event):
            self.handle(event, LETTER, note)
            self._handle_deferred()
        else:
            self._give_up(event, LETTER, retries=0)

    def wake(self, wake: Wake) -> None:
        waits, self._deferred = self._deferred or [], None
        for wait in waits:
            if wake.cleared and wait.due_at <= wake.cleared:
                self._schedule_retry(wait.event, WAIT, wait.retries + 1)
            else:
                self.restore(wait)

    def add_step(
        self, event: Event[Any], origin: Origin, outcome: Outcome, reason: str = "", note: str = ""
    ) -> Step:
        step = Step(
            entity_id=self.id,
            origin=origin,
            outcome=outcome,
            reason=f"{reason}; {note}" if reason and note else reason or note,
            cautions=event.cautions if origin is KAFKA else (),
            event=event,
            deal_id=event.payload.deal_id,
        )
        self.steps.append(step)
        return step

    def _handle_deferred(self) -> None:
        if not self._deferred:
            return
        waits, self._deferred = self._deferred, None
        for wait in sorted(waits, key=lambda wait: self.order(wait.event)):
            if self.is_ready_for(wait.event):
                awaited = f"the {self.noun} to be known" if wait.code else "its turn"
                self.handle(wait.event, WAIT, f"waited for {awaited}")
            else:
                self.restore(wait)

    def _schedule_retry(self, event: Event[Any], origin: Origin, retries: int) -> None:
        delays_s = self.settings.not_found_backoff_s
        if retries >= len(delays_s):
            self._give_up(event, origin, retries)
            return
        reason = f"unknown {self.noun}; retry {retries + 1} of {len(delays_s)} is scheduled"
        due_at = self.now + timedelta(seconds=delays_s[retries])
        step = self.add_step(event, origin, WAITING, reason)
        step.code, step.due_at, step.retries = self.not_found, due_at, retries
        self.restore(Wait(event, self.not_found, reason, due_at, retries))

    def _give_up(self, event: Event[Any], origin: Origin, retries: int) -> None:
        step = self.add_step(event, origin, Outcome.DEAD_LETTERED, self.what_is_unknown())
        step.code, step.retries = self.not_found, retries


A = TypeVar("A", bound=EntityActor)


class Repository(ABC, Generic[A]):
    """Makes a consumer's actors from rows, and rows from its actors."""

    consumer: ClassVar[Consumer]

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @abstractmethod
    async def load(self, connection: Connection, ids: Collection[UUID]) -> list[A]:
        """One actor per id, whether or not it has a row. The shard restores its waiting events."""

    async def load_letters(self, connection: Connection, actors: Sequence[A]) -> None:
        """Give the actors those of their open letters that they try again by themselves."""

    async def load_rechecks_and_doubts(self, connection: Connection, actors: Sequence[A]) -> None:
        """Give the actors what else is stored beside their rows and bears on their state."""

    async def heed_letters(self, connection: Connection, ids: Collection[UUID]) -> list[Step]:
        """Store what follows from letters that this transaction has written without the actors."""
        return []

    async def postpone(self, connection: Connection, ids: Collection[UUID]) -> None:
        """Have these entities woken in a minute, and not before."""

    async def locked(self, connection: Connection, ids: Collection[UUID]) -> set[UUID]:
        """Those whose row another transaction holds, if anything but a shard can hold one."""
        return set()

    @abstractmethod
    async def save(self, connection: Connection, actors: Sequence[A]) -> dict[UUID, UUID | None]:
        """Write under a version check; give those that lost it, each with the winning user."""

    async def due_for_a_look(self, connection: Connection, limit: int) -> list[UUID]:
        """Entities whose waiting events have not been tried since someone else changed them."""
        return []

    @abstractmethod
    def measure(
        self, telemetry: Telemetry, steps: Sequence[Step], duration_ms: float, now: datetime
    ) -> None:
        """Record this consumer's own metrics for a batch's committed steps."""
