"""Ways to make dead letters with Postgres alone."""

from datetime import timedelta
from uuid import uuid4

from actors.shard.commands import Wake
from infra.clock import utc_now
from tests.support import crm
from tests.support.world import apply

A, B, C = uuid4(), uuid4(), uuid4()


async def refuse(shard, entity, *messages):
    """Deliver the events, and let their waits run out."""
    await apply(shard, *messages)
    for _ in range(7):
        await apply(shard, wakes=[Wake(entity, utc_now() + timedelta(days=1))])


async def stuck(world, shard, *messages_of):
    """A flat that A holds for ever, with B's booking, or the given events, dead-lettered."""
    flat = await world.add_flat()
    messages = [make(flat) for make in messages_of] or [crm.created(flat, B, 10)]
    await apply(shard, crm.created(flat, A, 0), *messages)
    await apply(shard, wakes=[Wake(flat, utc_now() + timedelta(days=1))])
    return flat


async def snapshot(world):
    tables = "objects", "dead_letters", "history", "inbox", "outbox", "change_log", "waiting_events"
    return await world.sql(" union all ".join(f"select t::text from {t} as t" for t in tables))


def column(ran, key):
    return [row[key] for row in ran.json]
