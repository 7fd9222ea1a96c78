"""A contract's move to a new topic, and a topic that the cluster does not have yet."""

import pytest

from domain.deals.events import DealStageChanged, DocumentRequested
from infra.errors import UserError
from ops.deals.deals import Deals
from ops.deals.producer import Producer
from ops.servers.topics import create_topics, require_topics, required_topics, topics_of
from persistence.database import Database
from tests.deals.events import cards, draft, engage
from tests.support.world import eventually

V1, V2 = DealStageChanged.topic, "pin.crm.deal-stage-changed.v2"


async def test_settings_take_a_contract_from_v1_to_v2_with_no_card_lost_or_doubled(
    world, telemetry
):
    await world.create_topics("messenger")
    await create_topics(world.settings, [V2], 1)
    deal = None

    for count, versions in enumerate([(1,), (1, 2), (2,)], 1):
        world.configure(deal_stage_versions=versions)
        deals = Deals(Producer(database := Database(world.settings, "test"), telemetry))
        if deal is None:
            deal = await engage(deals, await draft(deals))
        else:
            await (deals.book if count == 2 else deals.return_to_application)(deal)
        database.close()
        async with world.running("messenger", shards=1):
            await eventually(lambda n=count: world.sql("select from deliveries offset $1", n - 1))

    old, new = await world.read_json(V1), await world.read_json(V2)
    assert [e["Version"] for e in old + new] == [1, 1, 2, 2]
    assert old[1]["MessageId"] == new[0]["MessageId"]
    assert [c["ToStatus"] for c in await cards(world)] == ["Application", "Booking", "Application"]
    assert await world.count("history where warnings is not null") == 0


async def test_the_notifications_consumer_needs_the_topic_of_requests(world, command):
    others = set(topics_of(["chessboard", "notifications"])) - {DocumentRequested.topic}
    await create_topics(world.settings, others, 1)
    with pytest.raises(UserError, match=DocumentRequested.topic):
        await require_topics(world.settings, required_topics(world.settings, ["notifications"]))
    assert DocumentRequested.topic in (await command("doctor")).stdout
