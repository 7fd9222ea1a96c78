import asyncio
import json
from collections import Counter
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from pydantic import SecretStr

from chaos.failover import recovery_s
from chaos.proxy import Proxy
from chaos.rollbacks import Rollback, without_undone
from chaos.sabotage import SABOTAGES, broken_copy
from chaos.schedule import Kind, draw
from chaos.trial import misled_about
from infra.errors import UserError
from ops.loadtest.ids import Ids
from ops.loadtest.wire import Script
from ops.loadtest.workload import Plan, generate
from persistence.database import UNREACHABLE, Database


def test_a_seed_always_gives_its_own_schedule():
    assert draw(7) == draw(7) != draw(8)


def test_the_five_seeds_hold_1000_faults_and_every_kind():
    drawn = Counter(kind for seed in range(1, 6) for _, kind in draw(seed))
    assert drawn.total() == 1000
    assert set(drawn) == set(Kind)


@pytest.mark.parametrize("sabotage", SABOTAGES, ids=lambda each: each.name)
def test_a_sabotage_still_finds_its_line(sabotage, tmp_path):
    assert sabotage.right not in (broken_copy(sabotage, tmp_path) / sabotage.file).read_text()


def test_a_sabotage_whose_line_is_gone_fails_loudly(tmp_path):
    with pytest.raises(UserError, match="no longer has"):
        broken_copy(SABOTAGES[0]._replace(right="no such line"), tmp_path)


def test_only_a_rollback_excuses_a_message_that_postgres_does_not_know():
    def record(message_id, minute):
        created_at = f"1970-01-01T00:{minute:02}:00Z"
        return SimpleNamespace(value=json.dumps({"MessageId": message_id, "CreatedAt": created_at}))

    before, undone, kept, after = record("a", 1), record("b", 5), record("c", 5), record("d", 9)

    remaining = without_undone([before, undone, kept, after], {"c"}, [Rollback(240, 360)])

    assert remaining == [before, kept, after]


def test_a_reader_whose_last_event_was_rolled_back_is_found_misled():
    script = Script(generate(Plan(rate=10, duration_s=1, objects=2)), Ids(), 0)
    first, second = (script.ids.objects[number] for number in range(2))
    truths = script.workload.crm.truths
    right, also_right = ({"ToStatus": truth.status, "Sequence": 2} for truth in truths)
    undone, higher = ({"ToStatus": "Hidden", "Sequence": number} for number in (1, 3))

    assert misled_about(script, {first: [undone, right], second: [also_right, undone]}) == [second]
    assert misled_about(script, {first: [higher, right], second: [also_right]}) == [first]


def test_recovery_counts_from_the_faults_end_and_includes_a_relapse():
    outage, relapse = [(0, 12), (9, 12.5), (13, 13.1)], [(14, 18)]
    assert recovery_s(outage, began_at=10) == 2.5
    assert recovery_s(outage + relapse, began_at=10) == 4


@pytest.mark.parametrize(
    ("forward", "silent", "stored"), [(False, False, 0), (True, False, 1), (True, True, 1)]
)
async def test_a_broken_commit_raises_whether_or_not_it_was_stored(world, forward, silent, stored):
    dsn = world.settings.postgres_dsn.get_secret_value()
    port = urlsplit(dsn).port
    proxy = Proxy(port)
    async with proxy.serving():
        proxied = SecretStr(dsn.replace(f":{port}/", f":{proxy.port}/"))
        settings = world.settings.model_copy(update={"postgres_dsn": proxied})
        database = Database(settings, "shard-0", timeout_s=2)
        broken = asyncio.create_task(proxy.break_next_commit(forward=forward, silent=silent))
        async with database.transaction():
            pass  # A connection's first commit is spared.
        with pytest.raises(UNREACHABLE) as raised:
            async with database.transaction() as connection:
                await connection.execute("insert into projects values (gen_random_uuid())")
        await broken

    assert (raised.type is TimeoutError) == silent
    assert await world.count("projects") == stored
