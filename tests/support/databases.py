"""The tests' shared servers, databases cloned from a migrated template, and worlds around them."""

import asyncio
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from unittest.mock import patch
from urllib.parse import urlsplit
from uuid import uuid4

import asyncpg

from infra.settings import Settings
from ops.local.kafka_classes import archive_classes
from ops.local.stack import throwaway_stack
from ops.servers.backends import apply_migrations
from tests.support.world import World


def _execute(stack, statement):
    async def run():
        connection = await asyncpg.connect(stack.postgres_dsn)
        try:
            await connection.execute(statement)
        finally:
            await connection.close()

    run_apart(run())


def run_apart(coroutine):
    """Run on a loop of its own, leaving the one that pytest-asyncio has set up in place."""
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        return runner.run(coroutine)


def _folder_in_memory():
    """A thousand databases are copied and dropped, which costs less there than on a disk."""
    with suppress(OSError):
        room = os.statvfs("/dev/shm")
        # Kafka unpacks its native libraries beside its data.
        if room.f_bavail * room.f_frsize > 4 * 2**30 and not room.f_flag & os.ST_NOEXEC:
            return "/dev/shm"
    return None


@contextmanager
def shared_stack():
    """No test cuts the power, and SCRAM would cost each of their many connections 20 ms."""
    settings = {"fsync": "off", "shared_buffers": "64MB", "max_connections": 400}
    with ExitStack() as cleanup:
        with patch.object(tempfile, "tempdir", _folder_in_memory()):
            stack = cleanup.enter_context(
                throwaway_stack(settings | {"password_encryption": "md5", "max_wal_size": "256MB"})
            )
        # For the brokers that tests start. It is done once on a machine, and may fail unnoticed.
        cleanup.enter_context(ThreadPoolExecutor()).submit(archive_classes, stack.kafka.directory)
        rules = stack.postgres.directory / "cluster/data/pg_hba.conf"
        rules.write_text(rules.read_text().replace("scram-sha-256", "md5"))
        stack.postgres.stop()
        stack.postgres.start()
        _execute(
            stack, f"alter role current_user password '{urlsplit(stack.postgres_dsn).password}'"
        )
        yield stack


@contextmanager
def database(stack, template="template0"):
    name = f"test_{uuid4().hex[:12]}"
    _execute(stack, f"create database {name} template {template} strategy file_copy")
    try:
        yield name
    finally:
        _execute(stack, f"drop database {name} with (force)")


def settings_for(stack, name, home):
    return Settings(
        postgres_dsn=f"{stack.postgres_dsn.rpartition('/')[0]}/{name}",
        kafka_bootstrap=stack.kafka_bootstrap,
        kafka_prefix=f"{name.replace('_', '-')}.",
        home=home,
        ordering_wait_s=0.3,
    )


@contextmanager
def migrated_template(stack, home):
    with database(stack) as name:
        run_apart(apply_migrations(settings_for(stack, name, home)))
        yield name


@contextmanager
def new_world(stack, template, home):
    with database(stack, template) as name:
        yield World(settings_for(stack, name, home))
