"""Runs the release and writes `recorded/` anew: `python -m tests.compatibility.record`."""

import asyncio
import json
import re
import subprocess
import sys
from datetime import UTC, datetime

from ops.local.postgres import _binaries
from ops.local.stack import throwaway_stack
from ops.service.process import environment_of
from tests.compatibility import release
from tests.compatibility.events import (
    cancelled,
    completed,
    confirmed,
    created,
    flats_file,
    stage_changed,
)
from tests.compatibility.release import ENGAGED_DEAL, FIRST_BUYER, FLATS, NEXT_BUYER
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
    *(f"objects {verb} {flat}" for flat in FLATS[:-2] for verb in ("show", "history")),
]
# Their values depend on the moment, so only their keys are kept. They run after the dump.
OTHER_COMMANDS = [
    "status",
    "verify",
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


def run(world, command):
    done = world.cli(*command.split(), "--json")
    assert done.returncode == 0, (command, done.stderr)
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


def save(path, entries):
    lines = (f"{json.dumps(k)}: {json.dumps(v, ensure_ascii=False)}" for k, v in entries.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


async def record(world):
    await world.create_topics(*release.CONSUMERS)
    run(world, "migrate")
    run(world, f"objects import {flats_file(world, FLATS[:-2])} --by talent")
    short = {"CHESSBOARD_ORDERING_WAIT_S": "0", "CHESSBOARD_NOT_FOUND_BACKOFF_S": "0.1"}
    with world.service(*WITH_ALL, **short):
        await settled_events(world)
        await deal_with_documents(world)
        await world.settled()
    with world.service(*WITH_ALL, **dict.fromkeys(short, "3600")):
        await waiting_events(world)
        await world.settled(waits=False)
    # With the service stopped, these stay in the outbox.
    run(world, f"objects hide {release.HIDDEN} --reason repairs --by anna")
    run(world, f"deals book {ENGAGED_DEAL}")

    save(release.ANSWERS, {command: run(world, command) for command in READS})
    release.DUMP.write_text(dump(world), encoding="utf-8")
    keys = {command: sorted(release.key_paths(run(world, command))) for command in OTHER_COMMANDS}
    save(release.KEYS, keys)
    save(release.INTERFACE, json.loads(run_script("interface.py", world)))


if __name__ == "__main__":
    with throwaway_stack() as stack, release.released_code(stack.home / "release"):
        with new_world(stack, "template0", stack.home / "program") as world:
            run_script("program.py", world)
        with new_world(stack, "template0", stack.home) as world:
            asyncio.run(record(world))
