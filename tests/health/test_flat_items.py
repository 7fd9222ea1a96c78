"""What `status` says of flats that are kept off sale, and that its commands end it."""

import shlex
from contextlib import closing
from uuid import uuid4

import pytest

from domain.state import Status
from ops.editor import Editor
from ops.health import attention
from ops.objects.importing import ObjectRow, import_objects
from persistence.database import Database
from persistence.events.concerns import count_open
from tests.support import crm
from tests.support.crm import PROJECT, TENANT
from tests.support.world import apply


async def of_kind(world, kind):
    connection = await world.connect()
    found = [item for item in await attention.items(connection) if item.kind == kind]
    await connection.close()
    return found


async def run(chessboard, command):
    ran = await chessboard(*shlex.split(command)[1:])
    assert ran.code == 0, ran.err
    return ran.out


async def test_status_counts_the_flats_that_only_a_letter_keeps_off_sale(world, chessboard):
    doubted, withdrawn = await world.add_flat(), await world.add_flat("Hidden")
    unreadable = [crm.completed(flat, uuid4(), 0, CompletedAt="?") for flat in (doubted, withdrawn)]
    await apply(world.shard(), *unreadable)

    (item,) = await of_kind(world, "doubt")

    assert "keep 1 object off sale" in item.text
    assert str(doubted) in await run(chessboard, item.command)
    await run(chessboard, "chessboard dlq discard --all")
    assert await of_kind(world, "doubt") == []


@pytest.mark.parametrize("words", [[Status.BOOKED], [Status.SOLD, Status.FREE]])
async def test_the_command_for_a_list_that_disagrees_puts_the_flat_on_sale(
    world, chessboard, words
):
    flat, deal = await world.add_flat(), uuid4()
    await apply(world.shard(), crm.created(flat, deal, 0), crm.cancelled(flat, deal, 1))
    with closing(Database(world.settings, "test")) as database:
        for word in words:
            row = ObjectRow(flat, TENANT, PROJECT, status=word)
            await import_objects(database, [row], Editor("talent"))

    (item,) = await of_kind(world, "list-disagrees")
    await run(chessboard, item.command)

    assert (await world.flat(flat))["status"] == "Free"
    assert await of_kind(world, "list-disagrees") == []


async def test_the_command_for_a_list_that_disagrees_leaves_a_persons_hide(world, chessboard):
    flat, deal = await world.add_flat(), uuid4()
    await apply(world.shard(), crm.created(flat, deal, 0), crm.cancelled(flat, deal, 1))
    with closing(Database(world.settings, "test")) as database:
        row = ObjectRow(flat, TENANT, PROJECT, status=Status.BOOKED)
        await import_objects(database, [row], Editor("talent"))
    await chessboard("objects", "hide", "--project", PROJECT)

    (item,) = await of_kind(world, "list-disagrees")
    await run(chessboard, item.command)

    assert (await world.flat(flat))["off_sale"] == ["ProjectHide", "SellersHold"]


@pytest.mark.parametrize("kind", ["rollback", "rollback-disagrees", "clone"])
async def test_the_gauge_of_a_kind_returns_to_zero_with_its_last_concern(world, chessboard, kind):
    await world.sql("insert into concerns (kind, detail) values ($1, 'It happened.')", kind)
    await chessboard("concerns", "ack", "1", "--reason", "seen")

    with closing(Database(world.settings, "test")) as database:
        async with database.connection() as connection:
            assert (await count_open(connection))[kind] == 0
