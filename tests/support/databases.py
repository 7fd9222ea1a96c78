"""The tests' shared servers, databases cloned from a migrated template, and worlds around them."""

import asyncio
from contextlib import contextmanager
from urllib.parse import urlsplit
from uuid import uuid4

import asyncpg

from infra.settings import Settings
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


@contextmanager
def shared_stack():
    """No test cuts the power, and SCRAM would cost each of their many connections 20 ms."""
    settings = {"fsync": "off", "shared_buffers": "64MB", "max_connections": 400}
    with throwaway_stack(settings | {"password_encryption": "md5"}) as stack:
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
