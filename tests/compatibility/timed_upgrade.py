"""`python -m tests.compatibility.timed_upgrade`: how long the documented upgrade holds events up.

The last release runs under load, on 100,000 flats and five million steps of history.
"""

import asyncio
import json
import subprocess
import sys
from pathlib import Path

from bench.lab import add_history, sql
from ops.loadtest.ids import Ids
from ops.local.stack import throwaway_stack
from ops.servers.topics import create_topics, topics_of
from ops.service.process import environment_of
from tests.compatibility import release
from tests.support import crm
from tests.support.databases import database, settings_for
from tests.support.world import World, eventually

FLATS, STEPS, PER_S, MOST_S = 100_000, 5_000_000, 20, 300


async def measure(world, folder):
    ids = Ids()
    await create_topics(world.settings, topics_of(["chessboard"]))
    rows = [{"PropertyObjectId": str(ids.objects[n]), "Number": str(n)} for n in range(FLATS)]
    (file := folder / "flats.json").write_text(json.dumps(rows))
    with release.released_code(folder / "release"):
        owners = "--tenant", str(crm.TENANT), "--project", str(crm.PROJECT)
        for words in (["migrate"], ["objects", "import", file, *owners]):
            command = [sys.executable, "-m", "ops.cli", *words]
            subprocess.run(command, env=environment_of(world.settings), check=True)
        await add_history(world.settings, STEPS)
        old = world.service()

    async def send():
        for n in range(PER_S * MOST_S):
            await world.send(crm.created(ids.objects[n], ids.deals[n], crm.now()))
            await asyncio.sleep(1 / PER_S)

    with old, world.service():
        sending = asyncio.create_task(send())
        await asyncio.sleep(3)
        await asyncio.to_thread(old.stop)
        stopped_at = crm.at(crm.now())
        later = "select from objects where status_changed_at > $1 and status = 'Reserved'"
        await eventually(lambda: world.sql(later, stopped_at), MOST_S)
        sending.cancel()
        await world.settled()
    waits = "select max(recorded_at - event_at) from history where outcome = 'applied'"
    print(f"The longest wait of an event: {(await sql(world.settings, waits))[0][0]}")


if __name__ == "__main__":
    with throwaway_stack() as stack, database(stack) as name:
        home = Path(stack.home)
        asyncio.run(measure(World(settings_for(stack, name, home)), home))
