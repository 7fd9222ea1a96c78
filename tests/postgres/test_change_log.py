import asyncio
from uuid import uuid4

import pytest

from actors.objects.editing import editing
from domain.changes import Change, ChangeKind
from domain.objects.property_object import STATUS_TOPIC
from domain.objects.statements import Archive, Move
from domain.state import Status
from domain.wire.messages import Outgoing
from ops.editor import Editor
from ops.objects.importing import ObjectRow, import_objects
from persistence.database import Database
from persistence.events import change_log
from persistence.events.change_log import Cursor, CursorGoneError
from tests.support import crm
from tests.support.world import apply


@pytest.fixture
async def connection(world):
    connection = await world.connect()
    yield connection
    await connection.close()


def changes(count=1):
    return [Change(ChangeKind.DETAILS, uuid4(), crm.TENANT, crm.PROJECT) for _ in range(count)]


async def follow(connection, cursor, limit=100):
    found = []
    while True:
        page = await change_log.read(connection, Cursor.parse(str(cursor)), limit)
        found, cursor = found + [item.change for item in page.items], page.next
        if len(page.items) < limit:
            return found, cursor


async def test_an_open_transaction_holds_no_reader_back_and_is_not_skipped(world, connection):
    start, late, prompt = await change_log.head(connection), changes(), changes()
    slow = await world.connect()
    async with slow.transaction():
        await change_log.add(slow, late)
        await change_log.add(connection, prompt)
        seen, cursor = await follow(connection, start)
        assert seen == prompt
    await slow.close()
    assert (await follow(connection, cursor))[0] == late
    assert (await follow(connection, start))[0] == prompt + late


async def test_a_reader_among_concurrent_writers_gets_each_change_once(world, connection):
    async def write():
        own, written = await world.connect(), []
        for _ in range(30):
            async with own.transaction():
                for rows in (changes(), changes(2)):
                    await change_log.add(own, rows)
                    written += rows
        await own.close()
        return written

    seen, cursor = [], await change_log.head(connection)
    writers, is_last = asyncio.gather(*(write() for _ in range(4))), False
    while not is_last:
        is_last = writers.done()
        more, cursor = await follow(connection, cursor)
        seen += more
    assert len(seen) == 4 * 30 * 3
    for written in writers.result():
        assert [change for change in seen if change in written] == written


@pytest.mark.parametrize("limit", [1, 2, 3, 7, 100])
async def test_pages_of_any_size_give_the_same_changes(connection, limit):
    start, rows = await change_log.head(connection), [changes(n) for n in (3, 1, 0, 0, 6)]
    for row in rows:
        await change_log.add(connection, row, [Outgoing(STATUS_TOPIC, b"", b"", [])])
    seen, cursor = await follow(connection, start, limit)
    assert seen == [change for row in rows for change in row]
    assert cursor == await change_log.head(connection)
    second = (await change_log.read(connection, start, 2)).next
    lags = [await change_log.behind(connection, each) for each in (start, second, cursor)]
    assert [lag.changes for lag in lags] == [10, 8, 0]


async def test_a_rollback_ends_every_earlier_cursor(connection):
    kept = await change_log.head(connection)
    await change_log.add(connection, changes())
    lost = await change_log.head(connection)
    await connection.execute("update change_log set at = now() where id = $1", lost.id)
    with pytest.raises(CursorGoneError):
        await change_log.read(connection, lost, 1)
    await change_log.start_over(connection)
    with pytest.raises(CursorGoneError):
        await change_log.read(connection, kept, 1)
    assert (await follow(connection, await change_log.head(connection)))[0] == []


async def test_retention_spares_unsent_events_and_a_reader_that_has_missed_nothing(
    world, connection
):
    await change_log.add(connection, changes(), [Outgoing(STATUS_TOPIC, b"", b"unsent", [])])
    await change_log.add(connection, changes())
    await connection.execute("update change_log set at = at - interval '8 days'")
    caught_up = await change_log.head(connection)
    await change_log.add(connection, fresh := changes())

    await change_log.purge(connection)
    assert [each.value for each in await world.unsent()] == [b"unsent"]
    await world.drop_unsent()
    await change_log.purge(connection)
    assert await world.count("change_log") == 2
    assert (await follow(connection, caught_up))[0] == fresh


async def test_every_writer_logs_what_it_changes(world, connection):
    start, editor = await change_log.head(connection), Editor("anna")
    row, tenant, first, second = (
        ObjectRow(uuid4(), crm.TENANT, crm.PROJECT, status=Status.FREE),
        uuid4(),
        uuid4(),
        uuid4(),
    )
    database = Database(world.settings, "test")
    for stated in (row, row, row._replace(floor=2), row._replace(project_name="Pines")):
        await import_objects(database, [stated], editor)
    database.close()
    for batch in (
        [crm.created(row.id, first, 0)],
        [crm.created(row.id, first, 1)],
        [crm.cancelled(row.id, first, 2), crm.created(row.id, second, 3)],
        [crm.cancelled(row.id, second, 4)],
    ):
        await apply(world.shard(), *batch)
    await connection.execute("set chessboard.logs_changes = on")
    async with (
        connection.transaction(),
        editing(connection, world.settings, [row.id], editor) as it,
    ):
        it[0].say(Move(tenant_id=tenant))
        it[0].say(Archive())

    items = (await change_log.read(connection, start, 100)).items
    assert [(item.change.to_status or item.change.kind, item.implied) for item in items] == [
        *((each, False) for each in ("Created", "Details", "Details", "Reserved", "Timer")),
        ("Free", True),
        *((each, False) for each in ("Reserved", "Free", "Moved", "Archived", "Hidden")),
    ]
    moved = items[-3].change
    assert (moved.former_tenant_id, moved.tenant_id) == (crm.TENANT, tenant)
