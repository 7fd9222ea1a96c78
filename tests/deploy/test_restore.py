"""The restore procedure of docs/deployment.md."""

import subprocess
from uuid import uuid4

from aiokafka import TopicPartition

from domain.crm_events import CHESSBOARD
from infra import kafka
from ops.local.postgres import _binaries
from tests.faults.observe import assert_no_dead_letter, sequences
from tests.support import crm


def postgres_tool(name, world, *arguments):
    dsn = world.settings.postgres_dsn.get_secret_value()
    subprocess.run([_binaries() / name, f"--dbname={dsn}", *arguments], check=True)


async def test_a_restored_backup_catches_up_once_the_group_is_rewound(world, tmp_path):
    await world.create_topics()
    flat, deal = await world.add_flat(), uuid4()
    async with world.running():
        await world.send(crm.created(flat, deal, 0))
        await world.settled()
        postgres_tool("pg_dump", world, "--format=custom", f"--file={tmp_path}/backup")
        await world.send(crm.confirmed(flat, deal, 1))
        await world.settled()

    postgres_tool("pg_restore", world, "--clean", "--single-transaction", f"{tmp_path}/backup")
    assert (await world.flat(flat))["status"] == "Reserved"
    prefix = world.settings.kafka_prefix
    starts = {TopicPartition(prefix + topic, 0): 0 for topic in CHESSBOARD.topics}
    async with kafka.consumer(world.settings, group_id=prefix + CHESSBOARD.group) as outsider:
        outsider.assign(list(starts))
        await outsider.commit(
            starts
        )  # Kafka allows this only if the stopped service left the group.

    async with world.running():
        await world.settled()
    assert (await world.flat(flat))["status"] == "Booked"
    assert (await sequences(world))[str(flat)] == [1, 2, 2]
    await assert_no_dead_letter(world)
