"""What a replay or a discard did to one letter, or would do."""

from uuid import UUID

from domain.outcomes import Outcome
from domain.steps import Step
from domain.wire.envelope import Wire
from persistence.views.letter_views import Letter

ALREADY_CLOSED = "already-closed"
DISCARDED = "discarded"


class Result(Wire):
    id: int
    consumer: str
    property_object_id: UUID | None
    deal_id: UUID | None
    event_type: str
    outcome: str
    reason: str
    error_code: str | None = None
    from_status: str | None = None
    to_status: str | None = None


def result(letter: Letter, outcome: str, reason: str) -> Result:
    subject = letter.property_object_id, letter.deal_id, letter.event_type
    return Result(letter.id, letter.consumer, *subject, outcome, reason)


def of_step(letter: Letter, step: Step) -> Result:
    found = result(letter, step.outcome, step.reason)
    found.event_type, found.error_code = step.event_type, step.code
    found.from_status, found.to_status = step.from_status, step.to_status
    return found


def unchanged(letter: Letter) -> Result:
    if letter.resolution is not None:
        return result(letter, ALREADY_CLOSED, letter.resolution)
    found = result(letter, Outcome.DEAD_LETTERED, letter.reason)
    found.error_code = letter.error_code
    return found
