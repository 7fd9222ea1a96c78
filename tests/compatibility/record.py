"""Runs the last release and writes its recording: `python -m tests.compatibility.record`.

It starts itself again inside that release's checkout, so every import below is the release's own.
"""

import asyncio
import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from datetime import UTC, datetime
from io import BytesIO, TextIOWrapper
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from ops.cli.main import main
from ops.local.postgres import _binaries
from ops.local.stack import throwaway_stack
from ops.service.process import environment_of
from persistence.events import change_log, gaps, outbox
from tests.compatibility import release
from tests.compatibility.events import (
    cancelled,
    completed,
    confirmed,
    created,
    flats_file,
    now,
    stage_changed,
)
from tests.compatibility.release import ANNEX_FLATS, ENGAGED_DEAL, FIRST_BUYER, FLATS, NEXT_BUYER
from tests.support import crm
from tests.support.crm import Message
from tests.support.databases import new_world
from tests.support.world import eventually

WITH_ALL = "--with=notifications", "--with=messenger"
READS = [
    "objects list",
    "projects list",
    "dlq list --all",
    "dlq list --group",
    "deals list",
    "documents list",
    "notifications list",
    "cards list",
    f"deals show {ENGAGED_DEAL}",
    f"deals timeline {ENGAGED_DEAL}",
    "concerns list",
    "tokens list",
    "webhooks list",
    "changes",
    "changes --kind details",
    *(
        f"objects {verb} {flat}"
        for flat in FLATS[:-2] + ANNEX_FLATS + release.TOWER_FLATS + release.WING_FLATS
        for verb in ("show", "history")
    ),
]
# Their values depend on the moment, so only their keys are kept. They run after the dump.
OTHER_COMMANDS = [
    "status",
    "verify",
    "sweep resume",
    "migrate",
    "dlq show 1",
    "dlq replay --code NOT_FOUND --dry-run",
    "dlq discard --all --dry-run",
    f"objects unhide {release.HIDDEN}",
    f"objects release {release.RESERVED} --deal {FIRST_BUYER} --reason lost",
    f"objects relist {release.SOLD} --reason terminated",
    f"documents request --deal {ENGAGED_DEAL} --type PaymentProof --by {release.MANAGER}",
    f"deals cancel {ENGAGED_DEAL} --reason withdrawn",
]
FIND_FAULTS = "status", "verify"


def run(world, command):
    """In a thread, since the command starts an event loop of its own."""
    out = TextIOWrapper(printed := BytesIO(), encoding="utf-8", write_through=True)
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(out):
        patch.setattr(os, "environ", environment_of(world.settings))
        patch.setattr(sys, "argv", ["chessboard", *command.split(), "--json"])
        with ThreadPoolExecutor(1) as thread:
            ended = thread.submit(main).exception()
    assert isinstance(ended, SystemExit), ended
    assert not ended.code or command.split()[0] in FIND_FAULTS, (command, printed.getvalue())
    return json.loads(printed.getvalue())


def run_script(name, world):
    command = [sys.executable, "-P", release.HERE / name]
    environment = environment_of(world.settings)
    return subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout


async def reaches(world, table, count):
    async def reached():
        return await world.count(table) == count

    await eventually(reached)


async def send_in_turn(world, *messages):
    for message in messages:
        await world.send(message)
        await world.settled(waits=False)


async def settled_events(world):
    """Every status, what the ordering remembers, and a letter of each common kind."""
    await send_in_turn(
        world,
        created(release.RESERVED, FIRST_BUYER, 10),
        confirmed(release.BOOKED, FIRST_BUYER, 20),
        completed(release.SOLD, FIRST_BUYER, 30),
        completed(release.RELISTED, FIRST_BUYER, 30),
        cancelled(release.RELEASED_EARLY, FIRST_BUYER, 20),
        *(
            created(flat, FIRST_BUYER, 10)
            for flat in (release.MISMATCHED, release.AWAITING_RELEASE, release.CONTESTED)
        ),
        created(release.MISMATCHED, NEXT_BUYER, 30),
        created(release.NEVER_FOUND, FIRST_BUYER, 10),
        created(release.SOLD, NEXT_BUYER, 40),
        Message("pin.crm.booking-created.v1", b"\xff not JSON"),
    )
    await reaches(world, "dead_letters", 4)
    run(world, "dlq discard --code INVALID_STATUS_TRANSITION --reason test --by anna")
    run(world, f"objects relist {release.RELISTED} --reason terminated --by anna")


async def deal_with_documents(world):
    deal, investor, manager = ENGAGED_DEAL, release.INVESTOR, release.MANAGER
    run(world, f"deals create --id {deal} --object {release.FREE} --investor {investor}")
    run(
        world,
        f"deals engage {deal} --sell-manager {manager} --intent-confirmed --fixation-approved "
        "--payment-method Mortgage",
    )
    run(world, f"documents upload --deal {deal} --type ClientPassport --by {investor}")
    await reaches(world, "deliveries", 4)


def rows_file(world, rows, project=release.ANNEX):
    path = world.settings.home / "annex.json"
    owner = {"TenantId": crm.TENANT, "ProjectId": project}
    rows = [{"PropertyObjectId": flat} | owner | row for flat, row in rows.items()]
    path.write_text(json.dumps(rows, default=str), encoding="utf-8")
    return path


async def every_writer(world):
    """People, the inventory, a snapshot and the sweep, in the ways that 0.2 got wrong."""
    r = release
    details = {"ProjectName": "Флигель", "Building": "2", "Floor": 3, "Rooms": 2, "Area": 54.3}
    rows = {f: details | {"Number": str(n), "Price": 9e6 + n} for n, f in enumerate(ANNEX_FLATS)}
    run(world, f"objects import {rows_file(world, rows)} --by talent")
    sold = rows_file(world, {r.SOLD_ELSEWHERE: {"Status": "Sold"}})
    run(world, f"objects import {sold} --by talent")
    unhidden = f"{r.SOLD_AND_UNHIDDEN} {r.BOOKED_AND_UNHIDDEN}"
    run(world, f"objects hide {r.SOLD_WHILE_HIDDEN} {unhidden} --reason repairs --by anna")
    held = r.RELEASED_OVER_A_LETTER, r.WHEN_FREE, r.WHEN_FREE_AND_SWEPT, r.MOVED, r.SNAPSHOT_FREE
    await send_in_turn(
        world,
        *(now(crm.created, flat, FIRST_BUYER) for flat in (*held, r.WRITTEN_FROM_OUTSIDE)),
        *(
            now(crm.completed, flat, FIRST_BUYER)
            for flat in (r.SOLD_WHILE_HIDDEN, r.SOLD_AND_UNHIDDEN, r.TERMINATED, r.SOLD_TWICE)
        ),
        now(crm.confirmed, r.BOOKED_AND_UNHIDDEN, FIRST_BUYER),
    )
    run(world, f"objects hide {r.WHEN_FREE} {r.WHEN_FREE_AND_SWEPT} --when-free --by anna")
    await send_in_turn(
        world,
        now(crm.created, r.RELEASED_OVER_A_LETTER, NEXT_BUYER),
        now(crm.deal_cancelled, r.TERMINATED, FIRST_BUYER),
        now(crm.completed, r.SOLD_TWICE, NEXT_BUYER),
        now(crm.created, r.SWEPT, FIRST_BUYER, ReserveExpiresAt=datetime.now(UTC)),
    )
    await world.settled()
    run(world, f"objects unhide {unhidden} --by anna")
    lost = f"--deal {FIRST_BUYER} --reason lost --by boris"
    run(world, f"objects release {r.RELEASED_OVER_A_LETTER} {lost}")
    run(world, f"objects archive {r.ARCHIVED} --reason merged --by anna")
    run(world, f"objects move {r.MOVED} --to-tenant {r.NEW_TENANT} --reason sold-on --by boris")
    hold = {"Status": "Booked", "HoldDealId": NEXT_BUYER, "BookedUntil": "2099-01-01T00:00:00Z"}
    snapshot = rows_file(world, {r.SNAPSHOT_BOOKED: hold, r.SNAPSHOT_FREE: {"Status": "Free"}})
    as_of = f"--as-of {datetime.now(UTC).isoformat()} --by crm"
    run(world, f"objects import {snapshot} {as_of}")
    run(world, f"objects reconcile {snapshot} {as_of}")
    await world.sql(
        """
        update objects set status = 'Booked', reserved_until = null, booked_until = '2099-01-01Z',
            version = version + 1, updated_by_user_id = $2
        where id = $1
        """,
        *(r.WRITTEN_FROM_OUTSIDE, r.MANAGER),
    )
    await world.sql(
        "update objects set reserved_until = now(), version = version + 1 where id = $1",
        r.WHEN_FREE_AND_SWEPT,
    )
    swept = "select from objects where id = any($1) and hold_deal_id is not null"

    async def is_swept():
        return not await world.sql(swept, [r.SWEPT, r.WHEN_FREE_AND_SWEPT])

    await eventually(is_swept)


async def lists_and_people(world):
    """Each reason to be off sale, alone and under another, and a price that has changed."""
    r = release
    details = {"ProjectName": "Башня", "Floor": 7, "Rooms": 1, "Area": 38.5, "Price": 7e6}
    rows = {
        flat: details | {"Number": str(n), "Status": "Свободна"}
        for n, flat in enumerate(r.TOWER_FLATS)
    }
    run(world, f"objects import {rows_file(world, rows, r.TOWER)} --by talent")
    run(world, f"objects hide {r.HIDDEN_BY_A_PERSON} {r.HIDDEN_AND_WITHDRAWN} --by anna")
    await send_in_turn(world, now(crm.created, r.HELD_AND_WITHDRAWN, FIRST_BUYER))
    for flat in (r.WITHDRAWN, r.HIDDEN_AND_WITHDRAWN, r.HELD_AND_WITHDRAWN):
        rows[flat]["Status"] = "Снята с продажи"
    rows[r.SELLERS_HOLD]["Status"], rows[r.LISTED_AS_SOLD]["Status"] = "Бронь", "Продана"
    rows[r.REPRICED] |= {"Price": 7.7e6, "Floor": 8}
    del rows[r.UNLISTED]
    complete = f"--project {r.TOWER} --complete --by talent"
    run(world, f"objects import {rows_file(world, rows, r.TOWER)} {complete}")

    wing = dict(zip(r.WING_FLATS, ({"Status": "Свободна"}, {"Status": "Бронь"}), strict=True))
    run(world, f"objects import {rows_file(world, wing, r.WING)} --by talent")
    run(world, f"objects hide --project {r.WING} --reason permits --by boris")


async def invalid_events(world):
    """On Free, held and unknown flats."""
    r = release
    held = r.INVALID_SALE_OF_A_HOLD, r.INVALID_RELEASE, r.SET_ASIDE_CONFIRMATION
    unreadable = {"ReserveExpiresAt": "2099-01-01T00:00:00"}
    await send_in_turn(
        world,
        *(now(crm.created, flat, FIRST_BUYER) for flat in (*held, r.SET_ASIDE_RELEASE)),
        *(
            now(crm.created, flat, FIRST_BUYER, **unreadable)
            for flat in (r.INVALID_HOLD, r.INVALID_AND_DISCARDED, r.INVALID_AND_UNKNOWN)
        ),
        now(crm.created, r.INVALID_BUT_STALE, FIRST_BUYER, **unreadable),
        now(crm.cancelled, r.INVALID_BUT_STALE, FIRST_BUYER),
        now(crm.completed, r.INVALID_SALE_OF_A_HOLD, FIRST_BUYER, CompletedAt="2025-03-01T12:00"),
        now(crm.expired, r.INVALID_RELEASE, FIRST_BUYER, ExpiredAt="yesterday"),
    )
    run(world, f"dlq discard --object {r.INVALID_AND_DISCARDED} --reason test --by anna")


async def set_aside_events(world):
    r = release
    run(world, "pause --reason wrong-events --by boris")
    await world.send(
        now(crm.created, r.SET_ASIDE_HOLD, FIRST_BUYER),
        now(crm.created, r.SET_ASIDE_AND_UNKNOWN, FIRST_BUYER),
        now(crm.confirmed, r.SET_ASIDE_CONFIRMATION, FIRST_BUYER),
        now(crm.cancelled, r.SET_ASIDE_RELEASE, FIRST_BUYER),
    )
    run(world, f"resume --set-aside-until {datetime.now(UTC).isoformat()} --by boris")
    await reaches(world, "dead_letters where error_code like '%SET_ASIDE'", 4)


async def hide_from_outside(world, flat):
    await world.sql(
        """
        update objects set status = 'Hidden', status_source = 'Developer',
            status_changed_at = now(), version = version + 1, updated_by_user_id = $2
        where id = $1
        """,
        *(flat, release.MANAGER),
    )


async def outside_writes_while_down(world):
    await hide_from_outside(world, release.HIDDEN_FROM_OUTSIDE_WHILE_DOWN)
    await world.sql(
        """
        insert into objects (id, tenant_id, project_id, status, status_changed_at, status_source,
                             updated_by_user_id)
        values ($1, $2, $3, 'Hidden', now(), 'Developer', $4)
        """,
        *(release.INSERTED_FROM_OUTSIDE, crm.TENANT, release.TOWER, release.MANAGER),
    )


async def paused_webhook(world):
    """Its receiver says that it has gone, so no test of this recording posts anywhere."""

    async def gone(_):
        return web.Response(status=410)

    receiver = web.Application()
    receiver.router.add_post("/", gone)
    async with TestServer(receiver) as server:
        run(world, f"webhooks add --name portal --url {server.make_url('/')}")
        await hide_from_outside(world, release.HIDDEN_FROM_OUTSIDE)
        await reaches(world, "webhooks where paused_at is not null", 1)
    await send_in_turn(world, now(crm.cancelled, release.HIDDEN_FROM_OUTSIDE, FIRST_BUYER))


async def troubles(world):
    """A gap, and a status event that Kafka refused with another behind it."""
    run(world, f"objects hide {release.REFUSED_BY_KAFKA} --by anna")
    connection = await world.connect()
    relayed = await change_log.relayed(connection)
    found = await change_log.messages_after(connection, relayed, 10)
    await change_log.mark_relayed(connection, relayed, found.through)
    (refused,) = found.messages
    await outbox.mark_refused(connection, refused.topic, await outbox.add(connection, [refused]))
    partition = "pin.crm.booking-expired.v1", 0
    await gaps.add(connection, "chessboard", partition, gaps.Cause.RECORDS_DELETED, 0, 7)
    await connection.close()
    run(world, f"objects unhide {release.REFUSED_BY_KAFKA} --by anna")
    run(world, "sweep pause --reason outage --by boris")


def tokens(world):
    scopes = {"read": "", "inventory": "", "crm": "", "developer": f"--tenant {crm.TENANT}"}
    return {
        scope: run(world, f"tokens create --name {scope} --scope {scope} {tenant}")["Token"]
        for scope, tenant in scopes.items()
    }


async def waiting_events(world):
    await send_in_turn(
        world,
        confirmed(release.AWAITING_RELEASE, NEXT_BUYER, 30),
        created(release.CONTESTED, NEXT_BUYER, 30),
        created(release.LATE_IMPORT, FIRST_BUYER, 10),
        stage_changed(release.DEAL_WITHOUT_MEMBERS, 10),
    )
    await reaches(world, "waiting_events", 4)
    await reaches(world, "deliveries", 5)


def dump(world):
    dsn = world.settings.postgres_dsn.get_secret_value()
    command = [_binaries() / "pg_dump", "--no-owner", "--rows-per-insert=1000", dsn]
    text = subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout
    # What is left is plain SQL, which needs neither psql nor one version of Postgres.
    text = re.sub(r"^(--|\\|SET |SELECT pg_catalog.set_config).*\n", "", text, flags=re.M)
    heading = f"-- Written by {release.COMMIT} on {datetime.now(UTC):%F}. See ../record.py."
    return re.sub(r"\n{3,}", "\n\n", f"{heading}\n{text}").rstrip() + "\n"


def save(name, entries):
    path = release.recording(release.VERSIONS[-1], f"{name}.json")
    path.parent.mkdir(exist_ok=True)
    lines = (f"{json.dumps(k)}: {json.dumps(v, ensure_ascii=False)}" for k, v in entries.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


async def record(world):
    await world.create_topics(*release.CONSUMERS)
    run(world, "migrate")
    run(world, f"objects import {flats_file(world, FLATS[:-2])} --by talent")
    short = {"CHESSBOARD_ORDERING_WAIT_S": "0", "CHESSBOARD_NOT_FOUND_BACKOFF_S": "0.1"}
    sweep = {f"CHESSBOARD_SWEEP_{name}_S": "0" for name in ("GRACE", "SILENCE")}
    sweep["CHESSBOARD_SWEEP_INTERVAL_S"] = "0.5"
    with world.service(*WITH_ALL, **short, **sweep):
        await settled_events(world)
        await deal_with_documents(world)
        await every_writer(world)
        await lists_and_people(world)
        await invalid_events(world)
        await paused_webhook(world)
        await world.settled()
    await set_aside_events(world)
    with world.service(*WITH_ALL, **dict.fromkeys(short, "3600")):
        await waiting_events(world)
        await world.settled(waits=False)
    # With the service stopped, these stay in the outbox.
    await troubles(world)
    await outside_writes_while_down(world)
    run(world, f"objects hide {release.HIDDEN} --reason repairs --by anna")
    run(world, f"deals book {ENGAGED_DEAL}")

    save("tokens", tokens(world))
    save("answers", {command: run(world, command) for command in READS})
    database = release.recording(release.VERSIONS[-1], "database.sql")
    database.write_text(dump(world), encoding="utf-8")
    keys = {command: sorted(release.key_paths(run(world, command))) for command in OTHER_COMMANDS}
    save("keys", keys)
    save("interface", json.loads(run_script("interface.py", world)))


def record_inside_the_release():
    with TemporaryDirectory() as folder, release.released_code(folder):
        copy = shutil.copytree(
            release.HERE, Path(folder, "tests/compatibility"), dirs_exist_ok=True
        )
        subprocess.run([sys.executable, "-m", __spec__.name, "inside"], check=True)
        last = Path("recorded", release.VERSIONS[-1])
        shutil.copytree(copy / last, release.HERE / last, dirs_exist_ok=True)


if __name__ == "__main__" and sys.argv[1:] != ["inside"]:
    record_inside_the_release()
elif __name__ == "__main__":
    with throwaway_stack() as stack:
        with new_world(stack, "template0", stack.home / "program") as world:
            run_script("program.py", world)
        with new_world(stack, "template0", stack.home) as world:
            asyncio.run(record(world))
