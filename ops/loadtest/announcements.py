"""What the status topic has said about a run's objects, kept in a few bytes per event."""

from array import array
from collections.abc import Iterable

import msgspec

from domain.wire.envelope import Wire
from ops.loadtest.crm import MOVES
from ops.loadtest.ids import Ids, number_of
from ops.loadtest.problems import Fault, Problems
from ops.loadtest.workload import Workload


class Announced(Wire):
    property_object_id: str
    from_status: str
    to_status: str
    sequence: int


class _StatusEvent(Wire):
    message_id: str
    payload: Announced
    correlation_id: str | None = None


decode_status_event = msgspec.json.Decoder(_StatusEvent).decode


class Announcements:
    def __init__(self, workload: Workload, ids: Ids) -> None:
        self.count = 0
        self.resends = 0
        self.last_at = 0.0
        self.problems = Problems()
        self.read_at = array("d", [0]) * workload.events
        """When each CRM event's status event was first read; 0 if it was not."""
        self.through_free: dict[int, int] = {}
        """The events that caused a move to Free and then a second one, with that one's hash."""
        self.statuses = ["Free"] * workload.plan.objects
        self._sequences = array("i", [0]) * workload.plan.objects
        self._message_hashes = array("q", [0]) * workload.events
        self._last_causes = array("i", [-1]) * workload.plan.objects
        self._moves = workload.crm.moves
        self._is_published = bytearray(workload.events)
        self._ids = ids

    @property
    def transitions(self) -> int:
        """How many of the CRM's own changes of status were published as the CRM made them."""
        return self._is_published.count(1)

    def add(self, values: Iterable[bytes], at: float) -> None:
        for message in map(decode_status_event, values):
            change = message.payload
            flat = number_of(change.property_object_id)
            cause = message.correlation_id or ""
            if not cause.startswith(self._ids.messages.prefix):
                self.problems.add(Fault.BROKEN_CHAIN, self._ids.objects[flat])
                continue
            event, message_hash = number_of(cause), hash(message.message_id)
            if not self.read_at[event]:
                self.read_at[event], self._message_hashes[event] = at, message_hash
                self.count, self.last_at = self.count + 1, at
            elif message_hash in (self._message_hashes[event], self.through_free.get(event)):
                self.resends += 1
                continue
            elif self._has_just_freed(event, flat):
                self.through_free[event] = message_hash
                self.count, self.last_at = self.count + 1, at
            else:
                self.problems.add(Fault.APPLIED_TWICE, self._ids.objects[flat])
            follows = change.sequence == self._sequences[flat] + 1
            if not follows or change.from_status != self.statuses[flat]:
                self.problems.add(Fault.BROKEN_CHAIN, self._ids.objects[flat])
            self._sequences[flat], self.statuses[flat] = change.sequence, change.to_status
            self._last_causes[flat] = event
            move = self._moves[event]
            if abs(move) == MOVES.get((change.from_status, change.to_status)):
                self._is_published[event - (move < 0)] = 1

    def _has_just_freed(self, event: int, flat: int) -> bool:
        is_last_cause = self._last_causes[flat] == event and event not in self.through_free
        return is_last_cause and self.statuses[flat] == "Free"
