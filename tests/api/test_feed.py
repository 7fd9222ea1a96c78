import asyncio
from uuid import uuid4

from actors.shard.commands import Wake
from ops.api import kept_boards, long_polls, tail
from persistence.events import change_log
from tests.api.support import BOARD, PUBLIC_BOARD, Reader, flats_on, row, serve
from tests.support import crm
from tests.support.world import apply

RAISED = "version = version + 1, updated_by_user_id = gen_random_uuid()"


def kinds(items):
    return [item["Kind"] for item in items]


async def test_every_kind_of_change_is_in_the_feed_and_in_the_command(world, api, chessboard):
    reader, first, deal = await Reader(api, await api.token("read")).start(), row(), uuid4()
    (flat,) = await api.add(first)
    await apply(world.shard(), crm.created(flat, deal, 0), crm.created(flat, deal, 1))
    await api.add(first | {"Price": 9e6})
    await chessboard("objects", "move", flat, "--to-project", uuid4(), "--reason", "a new phase")
    await apply(world.shard(), crm.completed(flat, deal, 2))

    items = await reader.follow(limit=2)
    assert kinds(items) == ["Created", "Status", "Timer", "Details", "Moved", "Status"]
    assert [items[1][key] for key in ("FromStatus", "ToStatus", "Sequence", "Implied")] == [
        *("Free", "Reserved", 1, False)
    ]
    assert reader.copy == await reader.truth() != {}
    await chessboard("objects", "archive", flat, "--reason", "handed over")
    assert (kinds(await reader.follow()), reader.copy) == (["Archived"], {})

    listed = (await chessboard("changes", "--kind", "timer", "--kind", "Details", "--json")).json
    assert [(each["Kind"], each["Price"]) for each in listed] == [("Timer", None), ("Details", 9e6)]
    for window in (("--until", "1h"), ("--since", items[3]["At"]), ("--project", uuid4())):
        assert (await chessboard("changes", "--kind", "Timer", *window, "--json")).json == []
    assert len((await chessboard("changes", "--json")).json) == 2
    assert (await chessboard("changes", "--kind", "Moved", "--by-day")).code == 2


async def test_another_service_with_rights_on_objects_alone_is_in_the_feed(world, api):
    reader = await Reader(api, await api.token("read")).start()
    flat, role = await world.add_flat(), f"outsider_{uuid4().hex}"
    outsider, deal = await world.connect(), uuid4()
    try:
        await outsider.execute(f"create role {role}; grant select, update on objects to {role}")
        await outsider.execute(f"set role {role}; set search_path = ''")
        for change in (
            "status = 'Hidden', number = '7'",
            f"tenant_id = '{uuid4()}'",
            "floor = floor",
            f"status = 'Reserved', hold_deal_id = '{deal}', reserved_until = now() + '1 day'",
        ):
            await outsider.execute(f"update public.objects set {change}, {RAISED}")
    finally:
        await outsider.execute(f"reset role; drop owned by {role}; drop role {role}")
        await outsider.close()
    await world.adopt()
    assert kinds(await reader.follow()) == [
        *("Created", "Status", "Details", "Moved", "Details", "Status")
    ]
    assert len(await api.every("/objects", reader.token, deal=str(deal))) == 1
    assert reader.copy == await reader.truth()
    await world.sql("delete from objects where id = $1", flat)
    await apply(world.shard(), wakes=[Wake(flat)])
    assert (kinds(await reader.follow()), reader.copy) == (["Archived"], {})


async def test_a_late_commit_is_not_skipped_and_holds_nobody_up(world, api):
    late, _ = await api.add(row("1"), early := row("2"))
    reader, slow = await Reader(api, await api.token("read")).start(), await world.connect()
    async with slow.transaction():
        await slow.execute(f"update objects set floor = 3, {RAISED} where id = $1", late)
        await api.add(early | {"Floor": 5})
        assert [item["Object"]["Floor"] for item in await reader.follow()] == [5]
    await slow.close()
    await world.adopt()
    assert [item["Object"]["Floor"] for item in await reader.follow()] == [3]


async def test_a_tenant_learns_that_a_flat_has_left_and_nothing_of_others(world, api, chessboard):
    rival, token = uuid4(), await api.token("read", crm.TENANT)
    (flat,) = await api.add(row())
    reader = await Reader(api, token).start()
    start = reader.cursor
    await api.add(*(row(str(n), rival, uuid4()) for n in range(30)))
    await chessboard("objects", "move", flat, "--to-tenant", rival, "--reason", "sold on")
    await apply(world.shard(), crm.created(flat, uuid4(), 7200, TenantId=rival))

    page = await api.get("/changes", token, params={"cursor": start, "limit": 1})
    assert [(each["Kind"], each["Object"]) for each in page["Items"]] == [("Moved", None)]
    assert await reader.follow() == page["Items"]
    async with serve(world) as fresh:  # It has read nothing yet, and so asks Postgres.
        again = await fresh.get("/changes", token, params={"cursor": start, "limit": 1})
    assert again["Items"] == page["Items"]


async def test_an_empty_answer_is_held_until_the_readers_own_change(world, api):
    token = await api.token("read")
    reader = await Reader(api, token, project=str(crm.PROJECT)).start()
    waiting = asyncio.create_task(reader.follow(wait=30))
    await api.add(row(project=uuid4()))
    assert (await asyncio.wait([waiting], timeout=0.4))[1]
    (flat,) = await api.add(row())
    assert [item["PropertyObjectId"] for item in await waiting] == [flat]
    assert await reader.follow(wait=0.1) == []
    for wrong in ("wait=31", "wait=nan", "cursor=x", "cursor=", f"cursor={'9' * 30}-1-1"):
        await api.get(f"/changes?{wrong}", token, status=400)


async def test_a_waiting_crowd_shares_its_reads_and_each_gets_only_its_own(api, monkeypatch):
    rival, encoded, encode = uuid4(), [], long_polls._answer_with
    monkeypatch.setattr(long_polls, "_answer_with", lambda *it: encoded.append(1) or encode(*it))
    tokens = [await api.token("read", tenant) for tenant in (crm.TENANT, rival)]
    start = (await api.get("/changes", tokens[0]))["Next"]
    flats = await api.add(row(), row(tenant=rival))

    path = f"/changes?cursor={start}&wait=30"
    pages = await asyncio.gather(
        *(api.get(path, token) for token in tokens * 40), api.get(path, "chb_no", status=401)
    )
    heard = [[item["PropertyObjectId"] for item in page["Items"]] for page in pages[:-1]]
    assert heard == [[flat] for flat in flats] * 40
    assert len(encoded) <= 20


async def test_a_reader_with_a_backlog_does_not_keep_step_with_the_crowd(api, monkeypatch):
    monkeypatch.setattr(long_polls, "_REST_PER_CALLER_S", 25)
    monkeypatch.setattr(long_polls, "_MAX_REST_S", 25)
    reader = await Reader(api, await api.token("read")).start()
    await api.add(*(row(str(n)) for n in range(6)))
    async with asyncio.timeout(20):
        assert len(await reader.follow(wait=30, limit=2)) == 6


async def test_a_cursor_from_before_a_rollback_or_older_than_the_log_is_gone(world, api):
    token = await api.token("read")
    old = (await api.get("/changes", token))["Next"]
    await api.add(row("1"))
    await api.add(row("2"))
    connection = await world.connect()
    await connection.execute("update change_log set at = at - interval '8 days'")
    await change_log.purge(connection)
    await api.get(f"/changes?cursor={old}", token, status=410)
    newer = (await api.get("/changes", token))["Next"]
    await api.get(f"/changes?cursor={newer}", token)
    await change_log.start_over(connection)
    await connection.close()
    await api.get(f"/changes?cursor={newer}", token, status=410)


async def test_a_board_is_kept_until_it_changes_and_is_never_stale(world, api, monkeypatch):
    loads, load = [], kept_boards._load
    monkeypatch.setattr(kept_boards, "_load", lambda *given: loads.append(1) or load(*given))
    monkeypatch.setattr(tail, "_KEPT", 4)
    flats = await api.add(*(row(str(n), Price=1e6) for n in range(6)))
    token, shard = await api.token("developer", crm.TENANT), world.shard()
    paths = PUBLIC_BOARD, BOARD, f"{BOARD}?view=investor"

    async def boards(of=api):
        return [(await of.ask("GET", path, token)).words for path in paths]

    await asyncio.gather(*(boards() for _ in range(10)))
    for flat in flats[:3]:
        await apply(shard, crm.created(flat, deal := uuid4(), 0), crm.confirmed(flat, deal, 1))
        assert (await boards())[0].count('"Booked"') == flats.index(flat) + 1
    patched = await boards()
    assert len(loads) == 3
    async with serve(world) as fresh:
        assert await boards(fresh) == patched

    for verb, count in (("hide", 5), ("unhide", 6)):
        await api.ask("POST", f"/objects/{flats[5]}/{verb}", token)
        assert len(flats_on(await api.get(PUBLIC_BOARD))) == count
    await world.sql(f"update objects set number = 'new', {RAISED}")  # More than the tail takes.
    await world.adopt()
    assert [board.count('"new"') for board in await boards()] == [6, 6, 6]
