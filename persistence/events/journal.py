"""Everything that must commit together with a change of state."""

from collections.abc import Sequence

from domain.letters import dlq_message
from domain.objects.property_object import STATUS_TOPIC
from domain.outcomes import ErrorCode, Outcome
from domain.steps import KAFKA, LETTER, Step
from domain.wire.contracts import Consumer
from persistence.database import Connection
from persistence.events import (
    change_log,
    concerns,
    edit_log,
    history,
    inbox,
    letters,
    outbox,
    projects,
    waiting,
)


async def write(connection: Connection, consumer: Consumer, steps: Sequence[Step]) -> None:
    """Call it in the transaction that saved the steps' entities, after saving them."""
    name = consumer.name
    published = [message for step in steps for message in step.published]
    outgoing = [message for message in published if message.topic != STATUS_TOPIC]
    status_events = [message for message in published if message.topic == STATUS_TOPIC]
    unusual = [s for s in steps if s.origin is not KAFKA or s.code or s.due_at or s.cautions]
    retried = [step for step in unusual if step.origin is LETTER]
    refused = [
        step
        for step in unusual
        if step.outcome is Outcome.DEAD_LETTERED and step.origin is not LETTER
    ]

    await history.add(connection, name, steps)
    await waiting.store(connection, name, unusual)
    for step in await letters.add(connection, name, refused):
        if step.code is not ErrorCode.DOUBTED:  # It has no message to copy.
            outgoing.append(dlq_message(step, consumer.dlq_topic))
    # Its correction may name another object, whose row cannot know it.
    await inbox.mark_anew(connection, name, [step.event for step in refused if step.event])
    await letters.record_retries(connection, name, retried)
    await concerns.record(connection, unusual)
    await edit_log.add(connection, name, unusual)
    await outbox.add(connection, outgoing)
    await change_log.add(connection, [c for step in steps for c in step.changes], status_events)
    await projects.request_recount(connection, {each for step in steps for each in step.recounts})
