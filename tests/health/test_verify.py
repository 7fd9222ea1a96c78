"""`verify` passes on what the service wrote, and names each row that a test corrupts."""

import asyncio
import random
from datetime import timedelta
from uuid import uuid4

from actors.consumers import REPOSITORIES
from actors.shard.commands import Wake
from infra.clock import utc_now
from ops.objects.edits import recount
from ops.servers.backends import open_database
from persistence.views.audit import INVARIANTS, audit
from tests.deals import events as deals
from tests.dlq.support import A, B, C, refuse
from tests.support import crm
from tests.support.world import apply

MAKERS = crm.created, crm.confirmed, crm.expired, crm.cancelled, crm.deal_cancelled

CORRUPTIONS = [
    ("known-status", "update objects set status = 'Lost'"),
    ("known-status", "update objects set status_source = 'Nobody'"),
    ("INV-CHS-002", "update objects set reserved_until = now()"),
    ("INV-CHS-003", "update objects set hold_deal_id = null"),
    ("sale-time", "update objects set sold_at = now()"),
    ("archived-off-sale", "update objects set archived_at = now()"),
    ("free-is-earned", "update objects set status = 'Free', off_sale = '{Doubt}'"),
    ("known-project", "update objects set project_id = gen_random_uuid()"),
    ("state-matches-history", "update objects set hold_deal_id = gen_random_uuid()"),
    ("state-matches-history", "update objects set booked_until = now()"),
    ("state-matches-history", "delete from history; update objects set sequence = 0"),
    ("status-chain", "update history set from_status = 'Hidden' where sequence = 4"),
    ("sequence", "delete from history where sequence in (2, 3)"),
    ("sequence", "update objects set sequence = 9"),
    ("free-count", "update projects set free_count = 7"),
    (
        "applied-once",
        "update history set message_id = (select message_id from history where sequence = 1) "
        "where sequence = 3",
    ),
    ("applied-in-inbox", "delete from inbox; update objects set memory = null"),
    ("waiting-in-inbox", "delete from inbox; update objects set memory = null"),
    (
        "waiting-or-dead",
        "update dead_letters set (message_id, event_type) = "
        "(select message_id, event_type from waiting_events)",
    ),
    ("nothing-lost", "delete from waiting_events"),
    ("nothing-lost", "delete from dead_letters"),
    ("letter-state", "update dead_letters set closed_at = now()"),
    (
        "letter-state",
        "insert into dead_letters (consumer, fingerprint, entity_id, event_type, record, "
        "error_code, reason) select consumer, fingerprint, entity_id, event_type, record, "
        "error_code, reason from dead_letters",
    ),
    ("letter-state", "update history set outcome = 'applied' where outcome = 'dead-lettered'"),
]
TABLES = "projects", "objects", "history", "inbox", "waiting_events", "dead_letters"
UNGUARD = """
    do $$ declare found record; begin
        for found in select conrelid::regclass as owner, conname from pg_constraint
                     where contype in ('c', 'f', 'u') and connamespace = 'public'::regnamespace
        loop execute format('alter table %s drop constraint %I', found.owner, found.conname);
        end loop;
    end $$;
"""


async def breaches(database, settings):
    findings = await audit(database, settings)
    return {each.name: {b.id for b in each.breaches} for each in findings if each.breaches}


async def eventful_flat(world):
    """Four changes of status, a dead letter and a waiting event."""
    flat = await world.add_flat()
    await apply(
        world.shard(),
        *(crm.created(flat, A, 0), crm.cancelled(flat, A, 1)),
        *(crm.created(flat, B, 2), crm.confirmed(flat, B, 3)),
        *(crm.created(flat, C, 4, TenantId=uuid4()), crm.created(flat, C, 5)),
    )
    return flat


async def test_each_check_names_what_was_corrupted(world):
    flat = await eventful_flat(world)
    save = "".join(f"create table kept_{t} as table {t};" for t in TABLES)
    restore = "".join(
        f"delete from {t}; insert into {t} overriding system value table kept_{t};" for t in TABLES
    )
    async with open_database(world.settings) as database:

        async def execute(statements):
            async with database.connection() as connection:
                await connection.execute(statements)

        await recount(database)
        await execute(UNGUARD + save)
        for name, corruption in CORRUPTIONS:
            await execute(restore + corruption)
            named = crm.PROJECT if name == "free-count" else flat
            assert (await breaches(database, world.settings)).get(name) == {str(named)}, corruption
        await execute(restore)
        assert await breaches(database, world.settings) == {}
    assert {name for name, _ in CORRUPTIONS} == {each.name for each in INVARIANTS}


async def test_imported_holds_archived_objects_and_implied_moves_are_no_breach(
    world, chessboard, tmp_path
):
    held, rebooked, archived = uuid4(), await world.add_flat(), await world.add_flat()
    (path := tmp_path / "export.csv").write_text(
        "PropertyObjectId,TenantId,ProjectId,Status,HoldDealId,BookedUntil\n"
        f"{held},{crm.TENANT},{crm.PROJECT},Booked,{A},{crm.at(86_400).isoformat()}"
    )
    await chessboard("objects", "import", path, "--as-of", crm.at(0).isoformat())
    await chessboard("objects", "archive", archived)
    booking = crm.confirmed(rebooked, A, 0), crm.created(rebooked, A, 2)
    await apply(world.shard(), *booking, crm.cancelled(rebooked, A, 1))

    assert (await world.flat(held))["status"] == "Booked"
    assert await world.count("objects where archived_at is not null") == 1
    assert await world.count("history where outcome = 'implied'") == 1
    assert (await chessboard("verify")).code == 0


async def test_what_retention_has_trimmed_is_no_breach_and_a_breach_exits_1(world, chessboard):
    flat = await eventful_flat(world)
    await world.sql(
        """
        update history set recorded_at = recorded_at - interval '400 days',
                           event_at = event_at - interval '400 days' where sequence < 4
        """
    )
    await world.sql(
        """
        with gone as (delete from history where sequence = 2 returning message_id)
        delete from inbox where message_id in (
            select message_id from history where sequence < 4
        )
        """
    )
    assert (await chessboard("verify")).code == 0

    await world.sql("update objects set sequence = 9")
    ran, as_json = await chessboard("verify"), await chessboard("verify", "--json")
    assert (ran.code, as_json.code, as_json.json["Ok"]) == (1, 1, False)
    assert f"{flat}  its Sequence is 9, and its history ends at 4" in ran.out


async def test_a_mixed_workload_breaches_nothing_at_any_moment(world, chessboard):
    dice, flats, deal = random.Random(4), [uuid4() for _ in range(12)], uuid4()
    await world.add_flats(flats[1:])
    shards = world.shard(), world.shard()
    await apply(shards[0], crm.created(flats[1], A, 0), crm.completed(flats[2], A, 0))

    def some_events(t):
        events = [
            dice.choice(MAKERS)(dice.choice(flats), dice.choice((A, B)), t + dice.randrange(25))
            for _ in range(25)
        ]
        return [*events, events[0], crm.created(flats[3], None, t)]

    async def work(database):
        for t in range(0, 160, 20):
            await asyncio.gather(*(apply(shard, *some_events(t)) for shard in shards))
            later = utc_now() + timedelta(days=1)
            await apply(shards[0], wakes=[Wake(flat, later) for flat in dice.sample(flats, 8)])
            await recount(database)
        await refuse(world.shard(REPOSITORIES["notifications"]), deal, deals.stage(deal, 1))
        for name in ("notifications", "messenger"):
            await apply(world.shard(REPOSITORIES[name]), deals.opened(deal), deals.stage(deal, 2))
        assert (await chessboard("objects", "relist", flats[2], "--reason", "undone")).code == 0
        await chessboard("dlq", "discard", "--object", flats[4])
        await chessboard("dlq", "replay", "--all")

    async with open_database(world.settings) as one, open_database(world.settings) as other:
        working = asyncio.create_task(work(one))
        while not working.done():
            assert await breaches(other, world.settings) == {}
        await working
    assert (await chessboard("verify")).code == 0
    assert len(await world.sql("select distinct outcome from history")) >= 7
