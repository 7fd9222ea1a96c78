"""What a run can find wrong."""

from enum import StrEnum
from uuid import UUID

from domain.wire.envelope import Wire

_MAX_EXAMPLES = 5


class Fault(StrEnum):
    NO_RESULT = "messages with no result"
    NOT_PUBLISHED = "status changes that never reached Kafka"
    NOT_RECORDED = "status events that the history lacks"
    APPLIED_TWICE = "events applied twice"
    DEAD_LETTER = "open dead letters"
    WRONG_STATE = "objects in the wrong final state"
    BROKEN_CHAIN = "breaks in an object's chain of status events"


class Problem(Wire):
    count: int
    examples: list[UUID]
    """Ids of objects, for `chessboard objects history`."""


class Problems(dict[Fault, Problem]):
    def add(self, fault: Fault, flat: UUID) -> None:
        problem = self.setdefault(fault, Problem(0, []))
        problem.count += 1
        if len(problem.examples) < _MAX_EXAMPLES and flat not in problem.examples:
            problem.examples.append(flat)
