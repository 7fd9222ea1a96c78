"""An upgrade in the middle of the repair after a rollback."""

import json
from uuid import uuid4

import pytest

from ops.servers.backends import apply_migrations
from tests.deploy.test_rollback import status_event
from tests.support.world import eventually


@pytest.mark.parametrize("version", ["0.3"])
@pytest.mark.usefixtures("released_data")
async def test_what_the_release_had_found_and_not_yet_repaired_is_repaired(world):
    (flat, *_) = await world.sql("select id from objects where status = 'Free' order by id")
    for moves in [("Hidden", "Free", 50), ("Free", "Hidden", 51)]:
        for each in flat["id"], uuid4():
            change = json.dumps(status_event(each, *moves)["Payload"], default=str)
            await world.sql(
                "insert into lost_changes (object_id, change) values ($1, $2)", each, change
            )
    await apply_migrations(world.settings)
    await world.create_topics()

    async with world.running():
        await eventually(lambda: world.sql("select from repair where done_at is not null"))

    row = await world.flat(flat["id"])
    assert (row["status"], row["off_sale"], row["sequence"]) == ("Hidden", ["Hide"], 52)
