"""Databases cloned from a migrated template, and worlds around them."""

import asyncio
from contextlib import contextmanager
from uuid import uuid4

import asyncpg

from infra.settings import Settings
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
def database(stack, template="template0"):
    name = f"test_{uuid4().hex[:12]}"
    _execute(stack, f"create database {name} template {template}")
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
