"""Which offsets are safe to record."""

from collections import deque
from dataclasses import dataclass

from aiokafka import TopicPartition


@dataclass(slots=True)
class Checkpoint:
    """Records that were handed over together, and the positions that they complete."""

    positions: dict[TopicPartition, int]
    records: int
    size_bytes: int
    pending: int


class Checkpoints:
    """A position is safe once its checkpoint and every earlier one are durable.

    Positions, not "last offset + 1": transaction markers take offsets too, and the barrier needs
    the position to reach the high-water mark.
    """

    def __init__(self) -> None:
        self.safe: dict[TopicPartition, int] = {}
        self.records = 0
        self.size_bytes = 0
        self._open: deque[Checkpoint] = deque()
        self._oldest_seen: Checkpoint | None = None

    def open(
        self, positions: dict[TopicPartition, int], records: int, size_bytes: int
    ) -> Checkpoint:
        if not records and self._open:
            self._open[-1].positions |= positions
            return self._open[-1]
        checkpoint = Checkpoint(positions, records, size_bytes, pending=records)
        self._open.append(checkpoint)
        self.records += records
        self.size_bytes += size_bytes
        self.advance()
        return checkpoint

    def has_moved_on(self) -> bool:
        """Whether the records that were the oldest in flight at the last call are durable now."""
        before, self._oldest_seen = self._oldest_seen, self._open[0] if self._open else None
        return self._oldest_seen is None or self._oldest_seen is not before

    def advance(self) -> None:
        while self._open and not self._open[0].pending:
            done = self._open.popleft()
            self.safe.update(done.positions)
            self.records -= done.records
            self.size_bytes -= done.size_bytes
