import json
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import asyncpg
import psutil
import pytest
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewTopic

from infra.errors import UserError
from infra.kafka import group_offsets
from ops.local.ports import free_port
from ops.local.processes import start_time, wait_until
from ops.local.stack import LocalStack


@pytest.fixture
def own_stack(tmp_path):
    """Not started. Its home is under a folder that only its owner can enter."""
    tmp_path.chmod(0o700)
    stack = LocalStack(tmp_path / "дом with spaces")
    yield stack
    stack.kafka.kill()
    stack.postgres.stop()
    stack.postgres.delete_data()


async def query(stack, sql):
    connection = await asyncpg.connect(stack.postgres_dsn)
    try:
        return await connection.fetchval(sql)
    finally:
        await connection.close()


def processes_in(folder):
    found = psutil.process_iter(["cwd"])
    return [p for p in found if p.info["cwd"] and Path(p.info["cwd"]).is_relative_to(folder)]


async def test_data_and_addresses_survive_down_and_up_and_a_crash(own_stack):
    own_stack.up()
    addresses = own_stack.postgres_dsn, own_stack.kafka_bootstrap
    assert await query(own_stack, "SHOW fsync") == "on"
    assert await query(own_stack, "SHOW synchronous_commit") == "on"
    await query(own_stack, "CREATE TABLE kept AS SELECT 'Бронь' AS word")
    admin = AIOKafkaAdminClient(bootstrap_servers=own_stack.kafka_bootstrap)
    await admin.start()
    await admin.create_topics([NewTopic("kept", 1, 1)])
    # Only a new broker has no coordinator yet.
    offsets = await group_offsets(admin, "readers", [TopicPartition("kept", 0)])
    assert [each.offset for each in offsets.values()] == [-1]
    await admin.close()
    async with AIOKafkaProducer(bootstrap_servers=own_stack.kafka_bootstrap) as producer:
        await producer.send_and_wait("kept", b"event")

    own_stack.down()
    assert (own_stack.postgres.pid, own_stack.kafka.pid) == (None, None)
    own_stack.up()
    kafka_pid = own_stack.kafka.pid
    own_stack.postgres.kill()
    assert not own_stack.running
    own_stack.up()

    assert own_stack.kafka.pid == kafka_pid
    assert (own_stack.postgres_dsn, own_stack.kafka_bootstrap) == addresses
    assert await query(own_stack, "SELECT lower(word) FROM kept") == "бронь"
    async with AIOKafkaConsumer(
        "kept", bootstrap_servers=own_stack.kafka_bootstrap, auto_offset_reset="earliest"
    ) as consumer:
        batches = await consumer.getmany(timeout_ms=30_000)
    assert [record.value for batch in batches.values() for record in batch] == [b"event"]


def test_a_failed_start_says_why_and_leaves_no_process(own_stack):
    broken = LocalStack(own_stack.home, postgres_settings={"no_such_setting": 1})

    with pytest.raises(UserError, match=r"(?s)PostgreSQL stopped while starting.*no_such_setting"):
        broken.up()

    assert not broken.postgres.running
    assert processes_in(broken.home) == []


def test_sigterm_during_start_leaves_nothing_of_a_throwaway_stack():
    script = "from ops.local.stack import throwaway_stack as s\nwith s(): input()"
    with tempfile.TemporaryDirectory() as temp:
        folder = Path(temp).resolve()
        command = ["env", f"TMPDIR={folder}", sys.executable, "-c", script]
        with subprocess.Popen(command, stdin=subprocess.PIPE) as owner:
            started = wait_until(lambda: bool(processes_in(folder)), timeout_s=120)
            owner.send_signal(signal.SIGTERM)
            owner.wait(timeout=60)

        assert started
        assert processes_in(folder) == []
        assert list(folder.iterdir()) == []


def test_a_recycled_pid_is_never_signalled(own_stack):
    with psutil.Popen(["cat"], stdin=subprocess.PIPE) as stranger:
        record = own_stack.kafka.directory / "launch.json"
        record.parent.mkdir(parents=True)
        launch = {"pid": stranger.pid, "start_time": start_time(stranger), "port": free_port()}
        record.write_text(json.dumps(launch))
        assert own_stack.kafka.running

        record.write_text(json.dumps(launch | {"start_time": launch["start_time"] - 1}))
        own_stack.kafka.kill()
        own_stack.down()

        assert stranger.poll() is None


def test_a_home_that_is_a_file_is_refused_with_advice(tmp_path):
    (tmp_path / "file").touch()

    with pytest.raises(UserError, match="CHESSBOARD_HOME"):
        LocalStack(tmp_path / "file").up()


def test_the_servers_listen_on_loopback_only(stack):
    for server in (stack.postgres, stack.kafka):
        sockets = psutil.Process(server.pid).net_connections()
        assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


async def test_postgres_wants_its_password(stack):
    with pytest.raises(asyncpg.InvalidPasswordError):
        await asyncpg.connect(stack.postgres_dsn, password="wrong")
