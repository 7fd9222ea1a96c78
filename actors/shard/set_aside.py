"""Storing an event without its actor: as a dead letter, or to wait until its entity is unlocked."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from actors.shard.commands import Command, Replay, Wake
from actors.shard.entity import Repository
from actors.shard.report import BatchReport
from domain.letters import dlq_message, fingerprint
from domain.outcomes import ErrorCode, Outcome
from domain.steps import Origin, Step, duplicate, refusal
from domain.wire.contracts import Event
from infra.clock import utc_now
from infra.errors import UserError
from persistence.database import Database
from persistence.events import history, inbox, journal, letters, outbox, waiting

_LOCKED = "waiting for another session to release the row's lock"


class SetAside:
    def __init__(
        self, repository: Repository[Any], database: Database, report: BatchReport
    ) -> None:
        self._repository = repository
        self._consumer = repository.consumer
        self._database = database
        self._report = report

    async def as_waiting(self, commands: Sequence[Command]) -> None:
        """A wake is dropped, since the supervisor asks again."""
        steps = []
        for each in commands:
            if isinstance(each, Replay):
                raise UserError(f"Another session has locked {each.entity_id}. Try again later.")
            if isinstance(each, Event):
                step = Step(entity_id=each.entity_id, origin=Origin.KAFKA, outcome=Outcome.WAITING)
                step.event, step.deal_id, step.cautions = each, each.payload.deal_id, each.cautions
                step.reason, step.due_at = _LOCKED, utc_now()
                steps.append(step)
        await self._write(steps)

    async def as_letters(
        self,
        commands: Sequence[Event[Any] | Replay],
        code: ErrorCode,
        reason: str,
        *,
        heed_later: bool = False,
    ) -> None:
        steps = []
        for command in commands:
            event = command.event if isinstance(command, Replay) else command
            origin = Origin.LETTER if isinstance(command, Replay) else Origin.KAFKA
            steps.append(step := refusal(event.entity_id, origin, code, reason))
            step.event, step.deal_id = event, event.payload.deal_id
        await self._write(steps, heed_later=heed_later)

    async def postpone(self, wake: Wake) -> None:
        async with self._database.connection() as connection:
            await self._repository.postpone(connection, [wake.entity_id])

    async def wait_as_letter(self, row: waiting.StoredWait, code: ErrorCode, reason: str) -> None:
        """It goes by what the row says, since its record may be what cannot be read."""
        step = refusal(row.entity_id, Origin.WAIT, code, reason)
        step.invalid_record = row.record
        async with self._database.transaction() as connection:
            if not await waiting.dead_letter(connection, self._consumer.name, row, code, reason):
                return
            await outbox.add(connection, [dlq_message(step, self._consumer.dlq_topic)])
            caused = await self._repository.heed_letters(connection, [row.entity_id])
        self._report.committed([step, *caused])

    async def as_invalid(self, refusals: list[Step]) -> None:
        """The inbox cannot know a message that has no id, so its letter shows a redelivery."""
        if not refusals:
            return
        arrived = {
            fingerprint(step.invalid_record): step
            for step in refusals
            if step.invalid_record and step.origin is Origin.KAFKA
        }
        name = self._consumer.name
        async with self._database.transaction() as connection:
            for key in await letters.ids_by_fingerprint(connection, name, [*arrived]):
                arrived[key].outcome, arrived[key].code = Outcome.SKIPPED_DUPLICATE, None
            await journal.write(connection, self._consumer, refusals)
            caused = await self._repository.heed_letters(connection, _lettered(refusals))
        self._report.committed(refusals + caused)

    async def _write(self, steps: list[Step], *, heed_later: bool = False) -> None:
        """An arrival that has come before is stored as a duplicate instead."""
        if not steps:
            return
        events = [step.event for step in steps if step.event and step.origin is Origin.KAFKA]
        async with self._database.transaction() as connection:
            name, new = self._consumer.name, []
            seen = set(await inbox.seen(connection, name, events))
            seen.update(await history.arrivals(connection, name, events))
            for place, step in enumerate(steps):
                if step.event and step.origin is Origin.KAFKA:
                    if step.event.key in seen:
                        steps[place] = duplicate(step.event)
                    else:
                        seen.add(step.event.key)
                        new.append(step.event)
            await inbox.mark(connection, name, new)
            await journal.write(connection, self._consumer, steps)
            caused: list[Step] = []
            if heed_later:
                await self._repository.postpone(connection, _lettered(steps))
            else:
                caused = await self._repository.heed_letters(connection, _lettered(steps))
        self._report.committed(steps + caused)


def _lettered(steps: Sequence[Step]) -> set[UUID]:
    return {step.entity_id for step in steps if step.entity_id and step.code}
