import asyncio
from unittest.mock import ANY
from uuid import UUID, uuid4

import pytest

from domain.objects.property_object import SYSTEM_USER_ID
from domain.state import Status
from infra.errors import UserError
from ops.editor import Editor
from ops.objects.importing import ImportResult, MovedObjectsError, ObjectRow, import_objects
from persistence.database import LOCKED, Database
from persistence.views import object_views
from tests.support import crm
from tests.support.world import apply, eventually

SYNC = Editor("talent")
DEAL = uuid4()


def row(flat=None, **fields):
    status = None if flat else Status.FREE
    return ObjectRow(flat or uuid4(), crm.TENANT, crm.PROJECT, status=status)._replace(**fields)


async def free_count(database):
    async with database.connection() as connection:
        (project,) = await object_views.projects(connection)
    return project.property_objects_free_count


async def blocked(world):
    return await world.sql(
        """
        select pid from pg_stat_activity
        where datname = current_database() and wait_event_type = 'Lock'
        """
    )


async def test_a_new_object_with_no_status_refuses_the_import(world, database):
    with pytest.raises(UserError, match="needs a status"):
        await import_objects(database, [row(), row(status=None)], SYNC)

    assert await world.sql("select id from objects") == []


async def test_new_objects_publish_nothing_and_a_repeat_changes_nothing(world, database):
    rows = [row(section="А", floor=3, number="12"), row(status=Status.SOLD)]
    rows.append(row(status=Status.HIDDEN))

    added = await import_objects(database, iter(rows), SYNC)
    assert added == ImportResult(3, 3, 0, 0, 0, 0, on_sale=1, first_on_sale=[ANY])
    stored = [await world.flat(each.id) for each in rows]
    assert await import_objects(database, rows, Editor("again")) == ImportResult(3, 0, 0, 0, 3, 0)

    assert [await world.flat(each.id) for each in rows] == stored
    assert [flat["status"] for flat in stored] == ["Free", "Sold", "Hidden"]
    assert stored[0]["updated_by_user_id"] == SYNC.user_id != SYSTEM_USER_ID
    assert len(await world.unsent()) == 0
    assert await free_count(database) == 1


async def test_only_a_free_object_is_sold_and_a_hold_is_never_disturbed(world, database):
    free, held, hidden = row(), row(section="1", number="7"), row(status=Status.HIDDEN)
    await import_objects(database, [free, held, hidden], SYNC)
    await apply(world.shard(), crm.created(held.id, DEAL, 0))
    before = await world.flat(held.id)
    await world.drop_unsent()

    rows = [
        free._replace(status=Status.SOLD),
        row(held.id, number="8", status=Status.SOLD),
        hidden._replace(status=Status.BOOKED),
    ]
    result = await import_objects(database, rows, SYNC)
    assert result == ImportResult(3, 0, 1, 1, 1, 1, off_sale=1, first_off_sale=[ANY], kept=[ANY])

    after, hold = await world.flat(held.id), ("status", "hold_deal_id", "reserved_until")
    assert [after[name] for name in hold] == [before[name] for name in hold]
    assert (after["number"], after["version"]) == ("8", before["version"] + 1)
    assert after["updated_by_user_id"] == SYNC.user_id
    assert (await world.flat(hidden.id))["status"] == "Hidden"
    (message,) = await world.unsent_json()
    payload = message["Payload"]
    assert payload["PropertyObjectId"] == str(free.id)
    assert (payload["ToStatus"], payload["StatusSource"]) == ("Sold", "Talent")
    assert await free_count(database) == 0


@pytest.mark.parametrize("field", ["tenant_id", "project_id"])
async def test_a_change_of_owner_refuses_the_whole_import(world, database, field):
    flat = await world.add_flat()
    with pytest.raises(MovedObjectsError, match=str(flat)):
        await import_objects(database, [row(), row(flat, **{field: uuid4()})], SYNC)
    assert (await world.count("objects"), await world.count("projects")) == (1, 1)


async def test_two_imports_at_once_add_and_sell_each_object_once(world, database):
    await world.add_flats(stored := [uuid4() for _ in range(200)])
    rows = [row(flat, status=Status.SOLD) for flat in stored] + [row() for _ in range(200)]
    other = Database(world.settings, "test")
    try:
        results = await asyncio.gather(
            import_objects(database, rows, SYNC), import_objects(other, rows[::-1], SYNC)
        )
    finally:
        other.close()
    assert sorted((each.created, each.sold) for each in results) == [(0, 0), (200, 200)]
    assert (len(await world.unsent()), await free_count(database)) == (200, 200)


async def test_a_hold_taken_during_the_import_wins_and_other_rows_stay_unlocked(world, database):
    await world.add_flats([untouched := UUID(int=1), contested := UUID(int=2)])
    writer = await world.connect()
    try:
        await writer.execute("begin")
        await writer.execute(
            """
            update objects set status = 'Reserved', hold_deal_id = $2, reserved_until = now()
            where id = $1
            """,
            *(contested, DEAL),
        )
        rows = [row(untouched), row(contested, status=Status.SOLD)]
        importing = asyncio.create_task(import_objects(database, rows, SYNC))
        await eventually(lambda: blocked(world))
        await writer.execute("select from objects where id = $1 for update nowait", untouched)
        await writer.execute("commit")
    finally:
        await writer.close()

    assert await importing == ImportResult(2, 0, 0, 0, 2, 1, kept=[ANY])
    assert (await world.flat(contested))["hold_deal_id"] == DEAL


async def test_an_import_gives_up_on_a_locked_flat_rather_than_keep_the_others_locked(
    world, database
):
    await world.add_flats(flats := [UUID(int=1), UUID(int=2)])
    psql = await world.connect()
    await psql.execute(f"begin; select from objects where id = '{flats[1]}' for update")
    rows = [row(flat, status=Status.SOLD) for flat in flats]

    with pytest.raises(LOCKED):
        await asyncio.wait_for(import_objects(database, rows, SYNC), 10)

    await psql.close()
    assert await world.count("objects where status = 'Free'") == 2


async def test_a_cached_actor_sees_a_sale_made_by_an_import(world, database):
    flat, shard = await world.add_flat(), world.shard()
    await apply(shard, crm.cancelled(flat, uuid4(), 0))
    await import_objects(database, [row(flat, status=Status.SOLD)], SYNC)
    await apply(shard, crm.created(flat, DEAL, 1))
    (letter,) = await world.open_letters()
    assert letter["error_code"].endswith("INVALID_STATUS_TRANSITION")
