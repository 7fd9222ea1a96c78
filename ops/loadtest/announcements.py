"""What the status topic has said about a run's objects, kept in a few bytes per event."""

from array import array
from collections.abc import Iterable

import msgspec

from domain.envelope import Wire
from ops.loadtest.ids import Ids, number_of
from ops.loadtest.problems import Fault, Problems
from ops.loadtest.workload import Workload


class _Change(Wire):
    property_object_id: str
    from_status: str
    to_status: str
    sequence: int


class _StatusEvent(Wire):
    message_id: str
    payload: _Change
    correlation_id: str | None = None


_decode = msgspec.json.Decoder(_StatusEvent).decode


class Announcements:
    def __init__(self, workload: Workload, ids: Ids) -> None:
        self.count = 0
        self.resends = 0
        self.last_at = 0.0
        self.problems = Problems()
        self.read_at = array("d", [0]) * workload.events
        """When each CRM event's status event was first read; 0 if it was not."""
        self.statuses = ["Free"] * workload.plan.objects
        self._sequences = array("i", [0]) * workload.plan.objects
        self._message_hashes = array("q", [0]) * workload.events
        self._ids = ids

    def add(self, values: Iterable[bytes], at: float) -> None:
        for message in map(_decode, values):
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
            elif self._message_hashes[event] == message_hash:
                self.resends += 1
                continue
            else:
                self.problems.add(Fault.APPLIED_TWICE, self._ids.objects[flat])
            follows = change.sequence == self._sequences[flat] + 1
            if not follows or change.from_status != self.statuses[flat]:
                self.problems.add(Fault.BROKEN_CHAIN, self._ids.objects[flat])
            self._sequences[flat], self.statuses[flat] = change.sequence, change.to_status
