"""Everything that must commit together with a change of state."""

from collections.abc import Sequence

from domain.contracts import Consumer
from domain.letters import dlq_message
from domain.outcomes import Outcome
from domain.steps import Origin, Step
from persistence import concerns, edit_log, history, inbox, letters, outbox, projects, waiting
from persistence.database import Connection


async def write(connection: Connection, consumer: Consumer, steps: Sequence[Step]) -> None:
    """Call it in the transaction that saved the steps' entities, after saving them."""
    arrived = [
        step.event
        for step in steps
        if step.origin is Origin.KAFKA
        and step.event
        and step.outcome is not Outcome.SKIPPED_DUPLICATE
    ]
    retried = [step for step in steps if step.origin is Origin.LETTER]
    refused = [
        step
        for step in steps
        if step.outcome is Outcome.DEAD_LETTERED and step.origin is not Origin.LETTER
    ]
    outgoing = [message for step in steps for message in step.published]

    await inbox.mark(connection, consumer.name, arrived)
    await history.add(connection, consumer.name, steps)
    await waiting.store(connection, consumer.name, steps)
    for step in await letters.add(connection, consumer.name, refused):
        outgoing.append(dlq_message(step, consumer.dlq_topic))
    await letters.record_retries(connection, consumer.name, retried)
    await outbox.add(connection, outgoing)
    await projects.request_recount(connection, {each for step in steps for each in step.recounts})
    await concerns.record(connection, steps)
    await edit_log.add(connection, consumer.name, steps)
