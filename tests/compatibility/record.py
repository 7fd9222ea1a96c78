"""Runs the last release and writes its recording: `python -m tests.compatibility.record`.

It starts itself again inside that release's checkout, so every import below is the release's own.
"""

import asyncio
import json
import re
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from ops.local.postgres import _binaries
from ops.local.stack import throwaway_stack
from ops.service.process import environment_of
from persistence.events import gaps, outbox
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
    "changes",
    *(
        f"objects {verb} {flat}"
        for flat in FLATS[:-2] + ANNEX_FLATS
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
    done = world.cli(*command.split(), "--json")
    assert done.returncode == 0 or command.split()[0] in FIND_FAULTS, (command, done.stderr)
    return json.loads(done.stdout)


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


def rows_file(world, rows):
    path = world.settings.home / "annex.json"
    owner = {"TenantId": crm.TENANT, "ProjectId": release.ANNEX}
    rows = [{"PropertyObjectId": flat} | owner | row for flat, row in rows.items()]
    path.write_text(json.dumps(rows, default=str), encoding="utf-8")
    return path


async def every_writer(world):
    """People, the inventory, a snapshot and the sweep, with the flats that they leave wrong."""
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


async def troubles(world):
    """A gap, and a status event that Kafka refused with another behind it."""
    run(world, f"objects hide {release.REFUSED_BY_KAFKA} --by anna")
    (refused,) = await world.sql("select topic, id from outbox")
    connection = await world.connect()
    await outbox.mark_refused(connection, refused["topic"], [refused["id"]])
    partition = "pin.crm.booking-expired.v1", 0
    await gaps.add(connection, "chessboard", partition, gaps.Cause.RECORDS_DELETED, 0, 7)
    await connection.close()
    run(world, f"objects unhide {release.REFUSED_BY_KAFKA} --by anna")
    run(world, "sweep pause --reason outage --by boris")


def tokens(world):
    scopes = {"read": "", "inventory": "", "developer": f"--tenant {crm.TENANT}"}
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
    lines = (f"{json.dumps(k)}: {json.dumps(v, ensure_ascii=False)}" for k, v in entries.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


async def record(world):
    await world.create_topics(*release.CONSUMERS)
    run(world, "migrate")
    run(world, f"objects import {flats_file(world, FLATS[:-2])} --by talent")
    short = {"CHESSBOARD_ORDERING_WAIT_S": "0", "CHESSBOARD_NOT_FOUND_BACKOFF_S": "0.1"}
    sweep = {"CHESSBOARD_SWEEP_GRACE_S": "0", "CHESSBOARD_SWEEP_INTERVAL_S": "0.5"}
    with world.service(*WITH_ALL, **short, **sweep):
        await settled_events(world)
        await deal_with_documents(world)
        await every_writer(world)
        await world.settled()
    with world.service(*WITH_ALL, **dict.fromkeys(short, "3600")):
        await waiting_events(world)
        await world.settled(waits=False)
    # With the service stopped, these stay in the outbox.
    await troubles(world)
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
