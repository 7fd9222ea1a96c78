"""Whether a drain was right, judged alike for every contender."""

from collections.abc import Iterable

from aiokafka import ConsumerRecord

from bench.lab import connect
from domain.objects.property_object import STATUS_TOPIC
from domain.wire.envelope import Wire
from infra.settings import Settings
from ops.loadtest.announcements import Announced, decode_status_event
from ops.loadtest.checker import check_states
from ops.loadtest.ids import number_of
from ops.loadtest.problems import Fault, Problems
from ops.loadtest.wire import Script


class Verdict(Wire):
    status_events: int
    wrong_flats: int
    """Their status, deal or timer in Postgres is not the CRM's."""
    broken_chains: int
    """Flats whose status events do not follow from one another, or end in another status."""


async def judge(settings: Settings, script: Script, output: Iterable[ConsumerRecord]) -> Verdict:
    prefix = script.ids.objects.prefix.encode()
    events = (
        decode_status_event(record.value)
        for record in output
        if record.topic.endswith(STATUS_TOPIC) and record.key.startswith(prefix)
    )
    changes = {event.message_id: event.payload for event in events}.values()
    problems = Problems()
    async with connect(settings) as connection, connection.transaction():
        await check_states(connection, script, problems)
        rows = await connection.fetch(
            "select id, status from objects where id::text like $1", f"{prefix.decode()}%"
        )
    wrong = problems[Fault.WRONG_STATE].count if problems else 0
    stored = {number_of(row["id"]): row["status"] for row in rows}
    return Verdict(len(changes), wrong, broken_chains(changes, stored))


def broken_chains(changes: Iterable[Announced], stored: dict[int, str]) -> int:
    heard, broken = dict.fromkeys(stored, (0, "Free")), set()
    for change in changes:
        flat = number_of(change.property_object_id)
        if heard[flat] != (change.sequence - 1, change.from_status):
            broken.add(flat)
        heard[flat] = change.sequence, change.to_status
    return len(broken | {flat for flat, status in stored.items() if heard[flat][1] != status})
