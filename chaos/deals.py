"""Traffic for the consumers of deals and documents, and what they must make of it."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, pairwise
from typing import Any, NamedTuple
from uuid import UUID, uuid4

import msgspec

from chaos import evidence
from chaos.rig import Rig
from chaos.rollbacks import Rollback, without_undone
from domain.deals.deliveries import Card, Notification
from domain.deals.events import DEAL_BOOKINGS
from infra import kafka
from infra.clock import utc_now
from ops.loadtest.outages import persist

_OPEN_DEALS = 5
_TICK_S = 0.25
_METADATA_MAX_AGE_MS = 2000
_STAGES = (
    ("Application", "Draft"),
    ("Application", "Application"),
    ("Booking", "Booking"),
    ("Contract", "Sale"),
    ("Payment", "Sale"),
)
_BOOKING_TYPES = [contract.event_type for contract in DEAL_BOOKINGS.contracts]
_UNREAD_BOOKINGS = """
    select message_id::text from inbox where event_type = any($2)
    except select message_id::text from inbox where consumer = $1
"""


class Due(NamedTuple):
    """A notification or a card, of which there must be exactly one."""

    topic: str
    deal_id: str
    source_message_id: str
    recipient_user_id: str | None

    @classmethod
    def met_by(cls, topic: str, payload: dict[str, Any]) -> "Due":
        recipient = payload.get("RecipientUserId")
        return cls(topic, payload["DealId"], payload["SourceMessageId"], recipient)


class _Message(NamedTuple):
    topic: str
    key: bytes
    value: bytes


class Deals:
    def __init__(self, rig: Rig) -> None:
        self.messages = 0
        self.due: Counter[Due] = Counter()
        self._rig = rig
        self._tenant = uuid4()
        self._deal_ids: set[str] = set()
        self._lanes = [(each for _ in count() for each in self._deal()) for _ in range(_OPEN_DEALS)]
        self._unconfirmed: list[_Message] = []

    async def send_until(self, stop: asyncio.Event) -> None:
        await persist(lambda: self._send_until(stop), lambda: self.messages)

    async def judge(self, rollbacks: Sequence[Rollback]) -> dict[str, list[UUID]]:
        """Each problem, with the deals or messages that show it."""
        settings = self._rig.settings
        async with self._rig.database.connection() as connection:
            rows = await connection.fetch("select topic, envelope from deliveries order by id")
            letters = await connection.fetch(
                "select entity_id from dead_letters where consumer != 'chessboard'"
            )
            unread = await connection.fetch(_UNREAD_BOOKINGS, DEAL_BOOKINGS.name, _BOOKING_TYPES)
        # An earlier trial on the same rig has left its own.
        envelopes = ((row[0], msgspec.json.decode(row[1])) for row in rows)
        stored = [(topic, each) for topic, each in envelopes if self._is_ours(each)]
        made = Counter(Due.met_by(topic, each["Payload"]) for topic, each in stored)
        recorded = {each["MessageId"]: each["Payload"] for _, each in stored}
        records = await persist(lambda: evidence.read(settings, [Notification.topic, Card.topic]))
        kept = (msgspec.json.decode(r.value) for r in without_undone(records, recorded, rollbacks))
        published = {each["MessageId"]: each["Payload"] for each in kept if self._is_ours(each)}
        both = recorded | published
        cards: defaultdict[str, list[int]] = defaultdict(list)
        for card in filter(lambda payload: "Sequence" in payload, published.values()):
            cards[card["DealId"]].append(card["Sequence"])
        problems = {
            "notifications or cards missing": [each.deal_id for each in self.due - made],
            "notifications or cards made twice": [each.deal_id for each in made - self.due],
            "notifications or cards that Kafka and Postgres disagree on": [
                payload["DealId"]
                for id, payload in both.items()
                if recorded.get(id) != published.get(id)
            ],
            "cards out of sequence": [
                deal for deal, seen in cards.items() if seen != list(range(1, len(seen) + 1))
            ],
            "booking events that the deals consumer did not read": [row[0] for row in unread],
            "dead letters about deals": [str(row[0]) for row in letters],
        }
        return {problem: list(map(UUID, deals)) for problem, deals in problems.items() if deals}

    def _is_ours(self, envelope: Any) -> bool:
        return envelope["Payload"]["DealId"] in self._deal_ids

    async def _send_until(self, stop: asyncio.Event) -> None:
        """After a broker's fault, what was not acknowledged is sent again."""
        settings = self._rig.settings
        async with kafka.producer(settings, metadata_max_age_ms=_METADATA_MAX_AGE_MS) as producer:
            while self._unconfirmed or not stop.is_set():
                self._unconfirmed = self._unconfirmed or [next(lane) for lane in self._lanes]
                async with asyncio.timeout(kafka.REQUEST_TIMEOUT_S):
                    deliveries = [
                        await producer.send(settings.kafka_prefix + topic, value, key)
                        for topic, key, value in self._unconfirmed
                    ]
                    await asyncio.gather(*deliveries)
                self.messages += len(self._unconfirmed)
                self._unconfirmed = []
                await asyncio.sleep(_TICK_S)

    def _deal(self) -> Iterator[_Message]:
        """It is created with two members, and a document is uploaded after each change of stage."""
        deal, investor, agent = (str(uuid4()) for _ in range(3))
        self._deal_ids.add(deal)
        members = [{"UserId": investor, "Role": "Investor"}, {"UserId": agent, "Role": "Agent"}]
        yield self._event("deal-created", deal, {"Members": members})
        for (from_group, from_status), (to_group, to_status) in pairwise(_STAGES):
            change = {
                "ToStepId": uuid4(),
                "FromStepGroup": None if from_group == to_group else from_group,
                "ToStepGroup": to_group,
                "FromStatus": from_status,
                "ToStatus": to_status,
                "ChangedAt": utc_now(),
            }
            yield self._event("deal-stage-changed", deal, change, (investor, agent), card=True)
            upload = {
                "DocumentId": uuid4(),
                "DocumentType": "Other",
                "FromStatus": "Requested",
                "ToStatus": "Uploaded",
                "ChangedByUserId": agent,
                "ChangedAt": utc_now(),
            }
            yield self._event("document-status-changed", deal, upload, (investor,))

    def _event(
        self,
        name: str,
        deal: str,
        fields: dict[str, Any],
        notified: Sequence[str] = (),
        *,
        card: bool = False,
    ) -> _Message:
        message_id, key = str(uuid4()), str(fields.get("DocumentId", deal))
        self.due.update(Due(Notification.topic, deal, message_id, user) for user in notified)
        if card:
            self.due[Due(Card.topic, deal, message_id, None)] += 1
        envelope = {
            "MessageId": message_id,
            "CreatedAt": utc_now(),
            "Version": 1,
            "Payload": {"DealId": deal, "TenantId": self._tenant, **fields},
        }
        return _Message(f"pin.crm.{name}.v1", key.encode(), msgspec.json.encode(envelope))
