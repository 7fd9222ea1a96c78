"""Other ways to reach a world's database."""

import asyncio
import os
import socket
import subprocess
from contextlib import asynccontextmanager, closing, suppress
from urllib.parse import urlsplit
from uuid import uuid4

from pydantic import SecretStr

from ops.local.ports import LOOPBACK, free_port
from persistence.database import Database
from tests.faults.observe import assert_reserved_once
from tests.support import crm
from tests.support.programs import debian_program
from tests.support.world import World, eventually


def url_of(world):
    return urlsplit(world.settings.postgres_dsn.get_secret_value())


def dsn_of(world, *, ports=None, user=None, query=""):
    url = url_of(world)
    hosts = ",".join(f"{LOOPBACK}:{port}" for port in ports or [url.port])
    sign_in = user or f"{url.username}:{url.password}"
    return f"postgresql://{sign_in}@{hosts}{url.path}" + (query and f"?{query}")


def via(world, dsn, **changes):
    """The same world, for a service with another DSN."""
    return World(world.settings.model_copy(update={"postgres_dsn": SecretStr(dsn), **changes}))


async def ask(world, query):
    """One value, over a connection of the service's own kind."""
    with closing(Database(world.settings, "test")) as database:
        async with database.connection() as connection:
            return await connection.fetchval(query)


async def assert_serves(world, service):
    """`service` takes an event all the way, recount included, and `world` sees the result."""
    await world.create_topics()
    booked, _free = await world.add_flat(), await world.add_flat()
    with closing(service):
        async with service.running() as running:
            await world.send(crm.created(booked, uuid4(), 0))
            await world.settled()
            await eventually(lambda: world.sql("select from projects where free_count = 1"))
    await assert_reserved_once(world, booked)
    return running


@asynccontextmanager
async def role(world, options=""):
    """A role that owns nothing. Gives its name, and its `user:password`."""
    name, password = f"role_{uuid4().hex[:12]}", uuid4().hex
    await world.sql(f"create role {name} login password '{password}' {options}")
    try:
        yield name, f"{name}:{password}"
    finally:
        await world.sql(f"drop owned by {name}")
        await world.sql(f"drop role {name}")


@asynccontextmanager
async def pgbouncer(world, folder, mode):
    """Gives the DSN of a real PgBouncer in front of the world's database."""
    program = debian_program("pgbouncer", "usr/sbin/pgbouncer")
    url, port = url_of(world), free_port()
    (folder / "pgbouncer.ini").write_text(
        "[databases]\n"
        f"{url.path[1:]} = host={LOOPBACK} port={url.port} "
        f"user={url.username} password={url.password}\n"
        "[pgbouncer]\n"
        f"listen_addr = {LOOPBACK}\nlisten_port = {port}\nunix_socket_dir =\n"
        f"auth_type = scram-sha-256\nauth_file = {folder / 'users'}\n"
        f"pool_mode = {mode}\ndefault_pool_size = 40\n"
        + ("user = nobody\n" if os.geteuid() == 0 else "")
    )
    (folder / "users").write_text(f'"{url.username}" "{url.password}"\n')

    def listens():
        with suppress(OSError), socket.create_connection((LOOPBACK, port)):
            return True

    with subprocess.Popen([program, "--quiet", folder / "pgbouncer.ini"]) as process:
        try:
            await eventually(listens, 20)
            yield dsn_of(world, ports=[port])
        finally:
            process.kill()
            await asyncio.sleep(0)
