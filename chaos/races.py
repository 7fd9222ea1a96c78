"""Outside edits that race a CRM event, each on its own object. Either serial order is right."""

import asyncio
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import timedelta
from itertools import count
from random import Random
from typing import Any, NamedTuple
from uuid import UUID

import msgspec

from chaos.rig import Rig
from domain.errors import RefusedError
from domain.objects.statements import EndHold, Hide, Unhide
from infra import kafka
from infra.clock import utc_now
from ops.editor import Editor
from ops.loadtest.ids import Ids
from ops.loadtest.objects import add_objects
from ops.loadtest.outages import persist
from ops.objects.edits import edit_one
from persistence.database import Database

_EACH = 5
_SPREAD_S = 0.15
_ILLEGAL = "CHESSBOARD_PROPERTY_OBJECT_INVALID_STATUS_TRANSITION"


class Ending(NamedTuple):
    statuses: tuple[str, ...]
    """What the status topic says after the set-up. The object's row must agree."""
    letters: tuple[str, ...] = ()


class Contest(NamedTuple):
    set_up: tuple[tuple[str, str], ...]
    """Events and edits with the status after each. They also put the object in a shard's cache."""
    edit: str
    event: str
    edit_first: Ending
    event_first: Ending


_RESERVED = (("booking-created", "Reserved"),)
_FREED = (*_RESERVED, ("booking-cancelled", "Free"))
CONTESTS = (
    Contest(
        _FREED,
        "Hide",
        "booking-created",
        edit_first=Ending(("Hidden",), (_ILLEGAL,)),
        event_first=Ending(("Reserved",)),
    ),
    Contest(
        (*_FREED, ("Hide", "Hidden")),
        "Unhide",
        "booking-created",
        edit_first=Ending(("Free", "Reserved")),
        event_first=Ending(("Free", "Reserved"), (_ILLEGAL,)),
    ),
    Contest(
        _RESERVED,
        "Release",
        "booking-confirmed",
        edit_first=Ending(("Free", "Booked")),  # A release ends only the starts that were seen.
        event_first=Ending(("Booked", "Free")),
    ),
)


class Races:
    def __init__(self, rig: Rig) -> None:
        self.ids = Ids()
        self._rig = rig
        self._contests: list[Contest] = []
        self._messages = count()

    async def prepare(self) -> None:
        await add_objects(self._rig.settings, self.ids, len(CONTESTS) * _EACH)

    async def run(self, random: Random) -> None:
        """Once per instance."""
        self._contests = [*CONTESTS] * _EACH
        async with asyncio.TaskGroup() as group:
            for number, contest in enumerate(self._contests):
                group.create_task(self._race(number, contest, random.uniform(0, _SPREAD_S)))

    async def judge(
        self, announced: Mapping[UUID, Sequence[Any]]
    ) -> tuple[Counter[str], list[UUID]]:
        """Given first deliveries' payloads: who came first how often, and what fits no order."""
        winners: Counter[str] = Counter()
        wrong = []
        for number, contest in enumerate(self._contests):
            flat = self.ids.objects[number]
            ending = await self._ending(flat, contest, announced.get(flat, ()))
            if ending in (contest.edit_first, contest.event_first):
                winners["edit" if ending == contest.edit_first else "event"] += 1
            else:
                wrong.append(flat)
        return winners, wrong

    async def _ending(self, flat: UUID, contest: Contest, changes: Sequence[Any]) -> Ending | None:
        statuses = ["Free", *(change["ToStatus"] for change in changes)]
        chain = [(change["Sequence"], change["FromStatus"]) for change in changes]
        set_up = ["Free", *(status for _, status in contest.set_up)]
        async with self._rig.database.connection() as connection:
            letters = await connection.fetch(
                "select error_code from dead_letters where entity_id = $1", flat
            )
        is_sound = (
            chain == list(enumerate(statuses[:-1], start=1))
            and statuses[: len(set_up)] == set_up
            and await self._status(flat) == statuses[-1]
        )
        ending = Ending(tuple(statuses[len(set_up) :]), tuple(row[0] for row in letters))
        return ending if is_sound else None

    async def _race(self, number: int, contest: Contest, edit_delay_s: float) -> None:
        flat, database = self.ids.objects[number], Database(self._rig.settings, "chaos editor")
        try:
            for action, status in contest.set_up:
                if action.startswith("booking"):
                    await self._send(number, action, asyncio.Event())
                else:
                    await persist(lambda: self._edit(database, number, "Hide"))
                while await persist(lambda: self._status(flat)) != status:
                    await asyncio.sleep(0.2)
            sending = asyncio.Event()

            async def edit() -> None:
                await sending.wait()
                await asyncio.sleep(edit_delay_s)
                await persist(lambda: self._edit(database, number, contest.edit))

            await asyncio.gather(self._send(number, contest.event, sending), edit())
        finally:
            database.close()

    async def _status(self, flat: UUID) -> str:
        async with self._rig.database.connection() as connection:
            return str(await connection.fetchval("select status from objects where id = $1", flat))

    async def _edit(self, database: Database, number: int, name: str) -> None:
        flat = self.ids.objects[number]

        # An attempt that Postgres's crash cut short may have committed.
        async with database.connection() as connection:
            if await connection.fetch(
                "select from history where entity_id = $1 and event_type = $2", flat, name
            ):
                return
        statements = {
            "Hide": Hide(),
            "Unhide": Unhide(),
            "Release": EndHold(deal_id=self.ids.deals[number]),
        }
        with suppress(RefusedError):
            await edit_one(database, flat, statements[name], Editor("chaos"))

    async def _send(self, number: int, event: str, sending: asyncio.Event) -> None:
        settings, value = self._rig.settings, self._event(number, event)

        async def send() -> None:
            topic = f"{settings.kafka_prefix}pin.crm.{event}.v1"
            async with kafka.producer(settings) as producer:
                await producer.partitions_for(topic)
                sending.set()
                async with asyncio.timeout(kafka.REQUEST_TIMEOUT_S):
                    await producer.send_and_wait(topic, value)

        await persist(send)

    def _event(self, number: int, event: str) -> bytes:
        ids, now = self.ids, utc_now()
        own_fields = {
            "booking-created": {"ReserveExpiresAt": now + timedelta(days=1)},
            "booking-confirmed": {"BookingExpiresAt": now + timedelta(days=7)},
            "booking-cancelled": {"CancelledAt": now},
        }
        payload = {
            "PropertyObjectId": ids.objects[number],
            "DealId": ids.deals[number],
            "BookingId": ids.bookings[number],
            "TenantId": ids.tenant,
        }
        envelope = {
            "MessageId": ids.messages[next(self._messages)],
            "CreatedAt": now,
            "Version": 1,
            "AggregateId": ids.bookings[number],
            "AggregateType": "Booking",
            "Payload": payload | own_fields[event],
        }
        return msgspec.json.encode(envelope)
