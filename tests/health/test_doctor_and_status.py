"""`doctor` and `status`, with each server up and down. Every address is one of the test's own."""

import socket
from uuid import uuid4

import pytest
from aiokafka import TopicPartition
from aiokafka.admin import RecordsToDelete

from domain.objects.crm_events import CHESSBOARD
from infra import kafka
from ops.servers.topics import create_topics
from persistence.service import services
from tests.dlq.support import A, stuck
from tests.support import crm


@pytest.fixture
def port():
    """Ours, and refusing connections until it is told to listen."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held


def address(held):
    return "{}:{}".format(*held.getsockname())


def results(ran):
    """Each check's worst result."""
    checks = sorted(ran.json["Checks"], key=lambda check: check["Result"] == "failed")
    return {check["Name"]: check["Result"] for check in checks}


async def test_doctor_and_status_follow_the_topics_and_the_offsets(world, chessboard, port):
    missing = await chessboard("doctor", "--json")
    assert (missing.code, results(missing)["topics"]) == (1, "failed")

    booking = crm.created(uuid4(), A, 0)
    await create_topics(world.settings, [booking.topic], 1)
    await world.create_topics()
    await world.send(booking, booking, booking)
    port.listen()
    ran = await chessboard("doctor", "--json", RAY_ADDRESS=address(port), CHESSBOARD_SHARD="2")
    found = results(ran)
    assert ran.code == 0
    assert [found[name] for name in ("postgres", "schema", "kafka", "offsets", "ray")] == ["ok"] * 5
    assert [found[name] for name in ("settings", "topics")] == ["warning"] * 2

    prefix = world.settings.kafka_prefix
    partition = TopicPartition(prefix + booking.topic, 0)
    async with kafka.consumer(world.settings, group_id=prefix + CHESSBOARD.group) as member:
        member.assign([partition])
        await member.commit({partition: 1})
    assert (await chessboard("status", "--json")).json["Consumers"][0]["Lag"] == 2
    async with kafka.admin(world.settings) as admin:
        await admin.delete_records({partition: RecordsToDelete(before_offset=2)})
    lost = await chessboard("doctor")
    assert lost.code == 1
    assert f"is at 1 in {partition.topic}/0, which now runs from 2 to 3" in lost.out


async def test_doctor_names_each_server_that_is_down_and_no_secret(chessboard, port):
    down = {
        "CHESSBOARD_POSTGRES_DSN": f"postgresql://me:hunter2@{address(port)}/db",
        "CHESSBOARD_KAFKA_BOOTSTRAP": address(port),
        "RAY_ADDRESS": f"ray://me:hunter2@{address(port)}",
    }
    ran, status = await chessboard("doctor", "--json", **down), await chessboard("status", **down)
    assert (ran.code, status.code) == (1, 1)
    assert [results(ran)[name] for name in ("postgres", "kafka", "ray")] == ["failed"] * 3
    assert "hunter2" not in ran.out + ran.err + status.out + status.err
    wrong = await chessboard("doctor", "--json", CHESSBOARD_SHARDS="none")
    assert (wrong.code, results(wrong)) == (1, {"settings": "failed", "ray": "ok"})


async def test_doctor_fails_a_ray_client_address_as_run_does(chessboard, port):
    port.listen()
    ran = await chessboard("doctor", "--json", RAY_ADDRESS=f"ray://{address(port)}")
    assert results(ran)["ray"] == "failed"


async def test_doctor_says_which_way_the_schema_differs(world, chessboard):
    await world.sql("insert into chessboard_migrations values (999)")
    assert "Install the newer release" in (await chessboard("doctor")).out
    await world.sql("delete from chessboard_migrations")
    assert "Run `chessboard migrate`" in (await chessboard("doctor")).out


async def test_status_shows_the_backlog_with_kafka_and_the_service_down(world, chessboard, port):
    await stuck(world, world.shard())
    ran = await chessboard("status", "--json", CHESSBOARD_KAFKA_BOOTSTRAP=address(port))
    found = ran.json
    assert (ran.code, found["Running"], found["Objects"]["Reserved"]) == (0, False, 1)
    assert (found["Consumers"][0]["Lag"], found["Consumers"][0]["OpenLetters"]) == (None, 1)
    assert found["Outbox"]["Rows"] == 2
    assert found["Concerns"][0].startswith("Kafka does not answer")


async def test_status_shows_each_copy_and_says_when_the_barrier_is_shut(world, chessboard):
    actor = services.ActorDescription("shard-0", "shard-0: its half", "active", 4242, "0b30" * 14)
    copy = services.Description(
        uuid4(),
        "http://console",
        "http://ray",
        True,
        2,
        ["chessboard"],
        [actor],
        {"chessboard": 95},
    )
    connection = await world.connect()
    await services.announce(connection, copy)
    await connection.execute("update services set seen_at = 'infinity'")
    await connection.close()

    brief, verbose = [(await chessboard("status", *flag)).out for flag in ([], ["--verbose"])]
    assert brief.startswith("The barrier of chessboard has been shut")
    for text in ("http://console", "http://ray", "SHUT for 95"):
        assert text in brief
    for text in ("shard-0 active 4242 0b300b30 its half", "messenger ? not running"):
        assert (text in " ".join(verbose.split()), text.split()[0] in brief) == (True, False)


async def test_doctor_names_the_local_server_that_is_down(chessboard, stack, tmp_path):
    (home := tmp_path / "half").mkdir()
    (home / "postgres").symlink_to(stack.home / "postgres")
    unset = {"CHESSBOARD_POSTGRES_DSN": "", "CHESSBOARD_KAFKA_BOOTSTRAP": ""}
    ran = await chessboard("doctor", "--json", CHESSBOARD_HOME=str(home), **unset)
    assert (ran.code, results(ran)) == (1, {"postgres": "ok", "kafka": "failed", "ray": "ok"})


async def test_a_locked_table_is_not_called_an_outage(world, chessboard, monkeypatch):
    monkeypatch.setattr("ops.health.status._QUERY_TIMEOUT_S", 1)
    psql = await world.connect()
    await psql.execute("begin; lock table concerns")
    ran = await chessboard("status", "--json")
    await psql.close()
    assert (ran.code, [each["Kind"] for each in ran.json["Attention"]]) == (1, ["postgres-blocked"])
