"""The edges of the one way in which commands, reconciliation and the API edit objects."""

from uuid import uuid4

import pytest

from domain.objects.statements import Hide
from ops.editor import Editor
from ops.objects import edits
from ops.objects.edits import OutdatedError, UnknownObjectError, edit_one
from persistence.service import services
from tests.support import crm
from tests.support.world import apply


async def test_another_tenant_or_an_outdated_version_changes_nothing(world, database):
    flat, editor = await world.add_flat(), Editor.for_token("storefront", "Анна")
    with pytest.raises(UnknownObjectError):
        await edit_one(database, flat, Hide(), editor, tenant_id=uuid4(), version=7)
    with pytest.raises(OutdatedError):
        await edit_one(database, flat, Hide(), editor, tenant_id=crm.TENANT, version=7)
    assert await world.history(flat) == []

    done = await edit_one(database, flat, Hide(), editor, tenant_id=crm.TENANT, version=1)

    assert (done.status, done.version) == ("Hidden", (await world.flat(flat))["version"])
    (step,) = await world.history(flat)
    assert (step["author"], step["login"]) == ("storefront", "Анна")


async def test_an_edit_that_committed_is_done_though_the_recount_fails(world, chessboard):
    flat = await world.add_flat()
    await world.sql("delete from project_recounts")
    await world.sql("alter table projects add check (free_count < 0) not valid")

    done = await chessboard("objects", "hide", flat, "--json")

    assert (done.code, done.json["Status"]) == (0, "Hidden")
    assert await world.count("project_recounts") == 1


async def test_a_fault_part_way_reports_what_was_committed(world, chessboard, monkeypatch):
    monkeypatch.setattr(edits, "OBJECTS_PER_TRANSACTION", 2)
    await world.add_flats(flats := [uuid4() for _ in range(3)])
    await world.sql(f"alter table history add check (entity_id <> '{flats[2]}')")

    done = await chessboard("objects", "hide", *flats, "--json")

    assert (done.code, done.json["Changed"], "Stopped part-way" in done.err) == (1, 2, True)
    assert await world.count("objects where status = 'Hidden'") == 2


async def test_a_selection_that_may_be_a_typo_changes_nothing(world, chessboard):
    flat, project = await world.add_flat(), ("--project", crm.PROJECT)
    for code, words in (
        (1, ("hide", flat, uuid4())),
        (1, ("hide", *project, "--section", "no such")),
        (2, ("hide",)),
        (2, ("hide", flat, *project)),
        (2, ("archive", flat, "--section", "1")),
        (2, ("move", flat, "--reason", "nowhere")),
        (0, ("move", flat, "--to-project", uuid4(), "--reason", "a preview", "--dry-run")),
    ):
        assert (await chessboard("objects", *words)).code == code, words
    assert (await world.count("history"), await world.count("projects")) == (0, 1)


async def test_all_is_not_well_while_events_wait_for_an_unknown_flat(world, database, chessboard):
    await world.create_topics()
    async with database.connection() as connection:
        await services.announce(
            connection, services.Description(uuid4(), "", None, True, 1, [], [], {})
        )
        await connection.execute("update services set seen_at = 'infinity'")
    well = await chessboard("status", "--check")
    assert (well.code, well.out.splitlines()[0]) == (0, "All is well.")

    await apply(world.shard(), crm.created(uuid4(), uuid4(), 0))

    plain, checked = await chessboard("status"), await chessboard("status", "--check")
    assert (plain.code, checked.code, "All is well" in plain.out) == (0, 1, False)
    assert plain.out.startswith("Events wait for what was never imported: object ")
