"""The ways in which a producer may write, and what a dead letter looks like on Kafka."""

from uuid import uuid4

from domain.objects.crm_events import CHESSBOARD
from domain.objects.property_object import STATUS_TOPIC
from infra import kafka
from tests.support import crm

A = uuid4()


async def test_compressed_and_committed_events_apply_and_aborted_ones_do_not(world):
    await world.create_topics()
    for codec in ("gzip", "snappy", "lz4", "zstd"):
        await world.send(crm.created(await world.add_flat(), A, 1), compression_type=codec)
    committed, aborted = await world.add_flat(), await world.add_flat()
    prefix = world.settings.kafka_prefix
    async with kafka.producer(world.settings, transactional_id=prefix) as producer:
        for flat, end in (
            (committed, producer.commit_transaction),
            (aborted, producer.abort_transaction),
        ):
            message = crm.created(flat, A, 1)
            await producer.begin_transaction()
            await producer.send_and_wait(prefix + message.topic, message.encoded)
            await end()

    async with world.running():
        await world.settled()

    assert await world.sql("select id from objects where status = 'Free'") == [{"id": aborted}]


async def test_a_status_event_has_the_documented_shape(world):
    flat = await world.add_flat()
    await world.create_topics()
    await world.send(crm.created(flat, A, 1, ReserveExpiresAt="2099-01-01T03:00:00+03:00"))

    async with world.running():
        await world.settled()

    assert [record.key for record in await world.read(STATUS_TOPIC)] == [str(flat).encode()]
    (event,) = await world.read_json(STATUS_TOPIC)
    assert (event["Version"], event["AggregateType"]) == (1, "PropertyObject")
    assert event["Payload"] == {
        "PropertyObjectId": str(flat),
        "TenantId": str(crm.TENANT),
        "ProjectId": str(crm.PROJECT),
        "FromStatus": "Free",
        "ToStatus": "Reserved",
        "StatusSource": "Crm",
        "StatusChangedAt": f"{crm.at(1):%Y-%m-%dT%H:%M:%S}Z",
        "ReservedUntil": "2099-01-01T00:00:00Z",
        "BookedUntil": None,
        "HoldDealId": str(A),
        "SoldAt": None,
        "Sequence": 1,
        "Implied": False,
    }


async def test_a_dead_letter_keeps_the_original_and_says_where_it_came_from(world):
    await world.create_topics()
    topic = "pin.crm.booking-created.v1"
    await world.send(
        crm.created(await world.add_flat(), A, 1),
        crm.Message(topic, b"\xff not json", [("origin", b"crm"), ("empty", None)], b"key"),
    )

    async with world.running():
        await world.settled()

    (letter,) = await world.read(CHESSBOARD.dlq_topic)
    headers = dict(letter.headers)
    assert (letter.key, letter.value) == (b"key", b"\xff not json")
    assert b"malformed" in headers.pop("x-dlq-reason")
    assert headers == {
        "origin": b"crm",
        "empty": None,
        "x-dlq-error-code": b"CHESSBOARD_CRM_EVENT_INVALID",
        "x-source-topic": topic.encode(),
        "x-original-partition": b"0",
        "x-original-offset": b"1",
    }
