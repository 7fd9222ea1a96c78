"""One list of what needs a person, behind the overview and `status`."""

import re
from html import unescape
from pathlib import Path
from uuid import uuid4

from infra.clock import utc_now
from ops.editor import Editor
from ops.local.ports import free_port
from persistence.events import gaps
from persistence.objects import reconciliations
from persistence.objects.reconciliations import Tally
from persistence.rollbacks import notices
from persistence.service import pauses, webhooks
from tests.console.support import place, serve
from tests.dlq.support import A, B, stuck
from tests.support import crm
from tests.support.jobs import announce
from tests.support.world import apply, eventually

ROOT = Path(__file__).parents[2]


async def shown(site, path="/"):
    articles = re.findall(r'data-kind="([^"]+)">(.*?)</article>', await site.html(path), re.DOTALL)
    return [
        [kind, *map(unescape, re.findall(r'class="(?:what|command)">([^<]+)', body))]
        for kind, body in articles
    ]


async def agreed(site, chessboard):
    """The items by kind, once the overview and `status --json` have shown the same."""
    items = (await chessboard("status", "--json")).json["Attention"]
    assert await shown(site) == [
        [each[key] for key in ("Kind", "Text", "Command", "Otherwise") if each[key]]
        for each in items
    ]
    runbooks = (ROOT / "docs/runbooks.md").read_text()
    assert all(f"## {each['Runbook']}\n" in runbooks for each in items)
    return {each["Kind"]: each for each in reversed(items)}


async def test_the_overview_and_status_agree_on_every_kind_of_item(world, site, chessboard):
    await world.create_topics()
    found = await agreed(site, chessboard)
    assert list(found) == ["service-stopped"]
    await announce(world)
    assert await agreed(site, chessboard) == {}
    assert await site.says("/", "All is well")

    shard, connection = world.shard(), await world.connect()
    terminated, twice = await place(world, [("3", 1, "142"), ("3", 1, "143")])
    await world.sql("update projects set name = 'Квартал «Ёлки» <b>'")
    await stuck(world, shard)
    sales = [crm.completed(flat, A, 0) for flat in (terminated, twice)]
    after = crm.deal_cancelled(terminated, A, 5), crm.completed(twice, B, 5)
    await apply(shard, *sales, *after, crm.created(uuid4(), A, 0))
    await gaps.add(connection, "chessboard", ("bookings", 2), gaps.Cause.RECORDS_DELETED, 5, 9)
    await reconciliations.add(connection, utc_now(), "me", {None: Tally(5, 0, 2)})
    await connection.execute(
        """
        insert into outbox (topic, headers, created_at, refused_at)
        values ('t', '', now() - interval '1 hour', null), ('t', '', now(), now())
        """
    )
    await notices.raise_rollback(connection, utc_now(), utc_now())
    await webhooks.add(connection, "a shop", "http://127.0.0.1:9/", None)
    await connection.execute("update webhooks set paused_at = now(), last_error = 'HTTP 410'")
    await announce(world, ready=False, actor="down", barrier_age_s=95)
    found |= await agreed(site, chessboard)
    assert "flat 142 (Квартал «Ёлки» <b>, section 3)" in found["sale-terminated"]["Text"]
    assert "offset 5 of bookings/2" in found["gap"]["Text"]

    for brake in pauses.Brake:
        await pauses.begin(connection, brake, Editor("Анна"), "the CRM is down")
    await reconciliations.add(connection, utc_now(), "me", {None: Tally(5, 2, 0)})
    await connection.execute("update reconciliations set finished_at = now() - interval '2 days'")
    await connection.close()
    world.configure(kafka_bootstrap=f"127.0.0.1:{free_port()}")
    async with serve(world.settings) as cut_off:
        await eventually(lambda: cut_off.says("/", "UTC. Kafka does not answer"))
        paused = await agreed(cut_off, chessboard)
    assert "by Анна (the CRM is down)" in paused["paused"]["Text"]
    assert "--set-aside-until" in paused["paused"]["Command"]
    assert "barrier-shut" not in paused
    await eventually(lambda: site.says("/letters", "Reading is paused"))

    assert set(found | paused) == {
        *("kafka-down", "service-stopped", "service-not-ready", "actor-down", "barrier-shut"),
        *("paused", "sweep-paused", "outbox-stuck", "outbox-refused", "dead-letters", "gap"),
        *("unknown-objects", "sale-terminated", "second-sale"),
        *("differences", "reconciliation-overdue", "rollback", "webhook-paused"),
    }


async def test_a_flood_of_concerns_is_cut_short_and_each_flat_still_shows_its_own(world, site):
    flats = await place(world, [("1", 1, str(number)) for number in range(13)])
    events = [(crm.completed(flat, A, 0), crm.deal_cancelled(flat, A, 5)) for flat in flats]
    await apply(world.shard(), *(each for pair in events for each in pair))
    _, *first, rest = await shown(site)
    assert (len(first), rest[1]) == (10, "And 3 more of the kind sale-terminated.")
    ((_, text, relist, ack),) = await shown(site, f"/objects/{flats[-1]}")
    assert re.search("flat 12 .*Relist it if .* Otherwise acknowledge", text)
    assert (relist.split()[2:4], ack.split()[2]) == (["relist", str(flats[-1])], "ack")
