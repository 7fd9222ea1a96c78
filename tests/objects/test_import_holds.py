"""Imports as of a time, and imports that come after their objects' events."""

import io
import sys
from uuid import uuid4

import pytest

from actors.shard.commands import Wake
from domain.state import Status
from infra.clock import utc_now
from infra.errors import UserError
from ops.editor import Editor
from ops.objects.importing import ObjectRow, import_objects
from persistence.objects import object_import
from tests.support import crm
from tests.support.world import apply, eventually

SYNC = Editor("talent")
DEAL, OTHER = uuid4(), uuid4()


def row(flat=None, **fields):
    status = None if flat else Status.FREE
    return ObjectRow(flat or uuid4(), crm.TENANT, crm.PROJECT, status=status)._replace(**fields)


def booked(flat=None, until=9000):
    return row(flat, status=Status.BOOKED, hold_deal_id=DEAL, booked_until=crm.at(until))


async def state(world, flat):
    stored = await world.flat(flat)
    return stored["status"], stored["hold_deal_id"]


async def published(world):
    return [each["Payload"]["ToStatus"] for each in await world.unsent_json()]


@pytest.mark.parametrize("is_stored", [False, True])
async def test_events_up_to_the_time_change_nothing_and_later_ones_apply(
    world, database, is_stored
):
    rows = held, free, _ = booked(), row(status=Status.FREE), row(status=Status.SOLD)
    if is_stored:
        await world.add_flats([each.id for each in rows])
    result = await import_objects(database, rows, SYNC, as_of=crm.at(400))
    assert (result.created, result.restated, result.sold) == ((0, 1, 1) if is_stored else (3, 0, 0))
    await world.drop_unsent()
    before = [await state(world, each.id) for each in rows]
    assert before == [("Booked", DEAL), ("Free", None), ("Sold", None)]
    assert (await import_objects(database, rows, SYNC, as_of=crm.at(400))).unchanged == 3

    shard = world.shard()
    for each in rows:
        await apply(shard, crm.created(each.id, OTHER, 10), crm.completed(each.id, OTHER, 20))
        await apply(shard, crm.cancelled(each.id, DEAL, 30), crm.confirmed(each.id, OTHER, 100))
    assert [await state(world, each.id) for each in rows] == before
    for table in ("dead_letters", "waiting_events"):
        assert await world.count(table) == 0
    assert await world.unsent() == []

    await apply(shard, crm.completed(held.id, DEAL, 401), crm.created(free.id, OTHER, 401))
    assert await state(world, held.id) == ("Sold", None)
    assert await state(world, free.id) == ("Reserved", OTHER)


async def test_a_snapshot_leaves_what_is_newer_sold_or_hidden(world, database):
    newer, sold, hidden = [await world.add_flat(each) for each in ("Free", "Sold", "Hidden")]
    await apply(world.shard(), crm.created(newer, OTHER, 200))
    rows = [booked(newer), booked(sold), booked(hidden)]

    result = await import_objects(database, rows, SYNC, as_of=crm.at(100))

    assert (result.status_kept, result.unchanged) == (3, 3)
    assert [(await state(world, each.id))[0] for each in rows] == ["Reserved", "Sold", "Hidden"]


async def test_a_hold_needs_a_time_that_has_come(world, database):
    with pytest.raises(UserError, match="as-of time"):
        await import_objects(database, [booked()], SYNC)
    with pytest.raises(UserError, match="in the future"):
        await import_objects(database, [booked()], SYNC, as_of=crm.at(86_400))
    assert await world.count("objects") == 0


async def test_the_sweep_spares_an_imported_hold_whose_extension_is_in_the_backlog(world, database):
    world.configure(sweep_grace_s=0, sweep_interval_s=0.1, sweep_silence_s=0)
    extended, lapsed = booked(until=200), booked(until=200)
    await import_objects(database, [extended, lapsed], SYNC, as_of=crm.at(100))
    await world.create_topics()
    await world.send(crm.confirmed(extended.id, DEAL, 150))

    async def is_swept():
        return await state(world, lapsed.id) == ("Free", None)

    async with world.running():
        await eventually(is_swept)
    assert await state(world, extended.id) == ("Booked", DEAL)
    assert (await world.flat(extended.id))["sequence"] == 0


async def test_a_late_import_replays_letters_and_waiting_events_in_time_order(world, database):
    flat, waited = row(), row()
    world.configure(not_found_backoff_s=(0,))
    shard = world.shard()
    early = (
        crm.created(flat.id, DEAL, 3),
        crm.expired(flat.id, OTHER, 2),
        crm.created(flat.id, OTHER, 1),
    )
    await apply(shard, *early)
    await apply(shard, wakes=[Wake(flat.id, cleared=utc_now())])
    world.configure(not_found_backoff_s=(600,))
    await apply(world.shard(), crm.created(waited.id, DEAL, 1), crm.confirmed(flat.id, DEAL, 4))
    assert (await world.count("waiting_events"), len(await world.open_letters())) == (2, 3)
    await world.drop_unsent()
    said = []

    result = await import_objects(database, [flat, waited], SYNC, say=said.append)

    assert (result.created, result.replayed) == (2, 5)
    assert any("Replayed" in each for each in said)
    assert await state(world, flat.id) == ("Booked", DEAL)
    assert await state(world, waited.id) == ("Reserved", DEAL)
    assert (await world.count("waiting_events"), await world.open_letters()) == (0, [])
    moves = [each["to_status"] for each in await world.history(flat.id) if each["sequence"]]
    assert moves == ["Reserved", "Free", "Reserved", "Booked"]
    assert await world.sql("select free_count from projects") == [{"free_count": 0}]


async def test_a_renumbering_is_in_the_history_and_a_repeated_number_is_told(world, database):
    seven, eight = row(floor=2, number="7", price=5), row(floor=2, number="8")
    said = []
    await import_objects(database, [seven, eight, row(floor=3, number="8")], SYNC, say=said.append)
    assert said == []

    rows = [row(seven.id, number="8", rooms=1)]
    assert (await import_objects(database, rows, Editor("anna"), say=said.append)).updated == 1

    _, step = await world.history(seven.id)
    assert (step["author"], step["reason"]) == ("anna", "number 7 → 8")
    (warning,) = said
    assert "floor 2, number 8" in warning
    assert all(str(each.id) in warning for each in (seven, eight))
    assert await world.sql("select rooms, price from objects where price > 0") == [
        {"rooms": 1, "price": 5}
    ]


async def test_an_archived_object_stays_as_it_is(world, database):
    flat = await world.add_flat("Hidden")
    await world.sql("update objects set archived_at = now()")
    before = await world.flat(flat)
    rows = [booked(flat)._replace(number="9", project_id=uuid4())]
    assert (await import_objects(database, rows, SYNC, as_of=crm.at(0))).archived == 1
    assert await world.flat(flat) == before


async def test_an_import_that_committed_is_done_though_its_later_steps_fail(
    world, database, monkeypatch
):
    monkeypatch.setattr("ops.objects.importing._ANALYZE_FROM_ROWS", 1)
    monkeypatch.setattr(object_import, "analyze", lambda each: each.execute("analyze missing"))
    await world.sql("alter table projects add constraint no_recount check (free_count = 0)")
    said = []
    assert (await import_objects(database, [row()], SYNC, say=said.append)).created == 1
    assert "The import is done" in said[-1]
    assert await world.count("project_recounts") == 1


@pytest.mark.parametrize("form", ["--json", "--csv"])
async def test_what_list_writes_is_imported_from_standard_input(
    world,
    database,
    chessboard,
    monkeypatch,
    form,
):
    details = {"project_name": "Река", "building": "2", "rooms": 0, "area": 54.25, "price": 9e6}
    rows = [
        booked()._replace(number="=1", floor=-1, **details),
        row(status=Status.SOLD, sold_at=crm.at(1)),
    ]
    await import_objects(database, rows, SYNC, as_of=crm.at(100))
    listed = (await chessboard("objects", "list", form)).out
    await world.sql("truncate objects, projects")

    async def import_(*options):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(listed.encode())))
        return await chessboard(
            "objects", "import", "-", "--json", "--as-of", crm.at(100), *options
        )

    assert (await import_("--dry-run")).json["Created"] == 2
    assert (await world.count("objects"), await world.count("projects")) == (0, 0)
    ran = await import_("--by", "talent")
    assert (ran.json["Created"], ran.err) == (2, "")
    assert (await chessboard("objects", "list", form)).out == listed
