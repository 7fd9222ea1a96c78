"""The commands of docs/backup.md, run as they are printed."""

import asyncio
import os
import re
import subprocess
from pathlib import Path

import pytest

from ops.local.postgres import _binaries
from ops.servers.backends import apply_migrations
from tests.postgres.support import dsn_of, role, url_of, via
from tests.support.jobs import purge

PAGE = (Path(__file__).parents[2] / "docs/backup.md").read_text()
PREAMBLE, BACK_UP, RESTORE = re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)
(SEQUENCE_GRANTS,) = re.findall(r"```sql\n(.*?)```", PAGE, re.DOTALL)
TABLE_GRANTS = """
    grant usage on schema public to chessboard_service;
    grant select on all tables in schema public to chessboard_service;
    alter default privileges in schema public grant select on tables to chessboard_service;
"""
PARTITIONS = "select name::text from history_partitions order by 1"


async def run(commands, dsn, folder):
    path = f"{_binaries()}:{os.environ['PATH']}"
    return await asyncio.to_thread(
        subprocess.run,
        ["sh", "-ec", PREAMBLE + commands],
        cwd=folder,
        env={"CHESSBOARD_POSTGRES_DSN": dsn, "PATH": path},
        capture_output=True,
        text=True,
    )


async def succeeds(commands, dsn, folder):
    ran = await run(commands, dsn, folder)
    assert (ran.returncode, ran.stderr) == (0, "")


@pytest.mark.parametrize("schema", ["public", "staging"])
async def test_a_restricted_roles_backup_restores_after_retention_and_into_an_empty_database(
    world, tmp_path, schema
):
    query = "sslmode=disable" + "&search_path=staging,public" * (schema == "staging")
    own = via(world, dsn := dsn_of(world, query=query))
    await world.sql("create schema neighbour")
    await world.sql("create table neighbour.orders as select 1 as id")
    await world.sql("create extension citext")
    await world.sql(f"create schema if not exists {schema}")
    await apply_migrations(own.settings)
    await own.add_flat()
    await own.sql("drop table history_first")
    await own.sql(
        "select add_history_partition('history_20010201', $1)",
        "for values from ('2001-01-01') to ('2001-02-01')",
    )
    partitions, empty = await own.sql(PARTITIONS), f"{url_of(world).path[1:]}_empty"

    async with role(world) as (name, user):
        grants = (TABLE_GRANTS + SEQUENCE_GRANTS).replace("chessboard_service", name)
        for grant in grants.replace("public", schema).split(";")[:-1]:
            await world.sql(grant)
        await succeeds(BACK_UP, dsn_of(world, user=user, query=query), tmp_path)

        await purge(own.settings)
        assert partitions[0] not in await own.sql(PARTITIONS)
        await own.add_flat()
        await world.sql("insert into neighbour.orders values (2)")
        await succeeds(RESTORE, dsn, tmp_path)
        assert (await own.count("objects"), await own.sql(PARTITIONS)) == (1, partitions)
        assert await world.count("neighbour.orders") == 2

        await world.sql(f"create database {empty} strategy file_copy")
        try:
            fresh = via(world, other := dsn.replace(url_of(world).path, f"/{empty}"))
            if schema != "public":
                assert "not found" in (await run(RESTORE, other, tmp_path)).stderr
                await fresh.sql(f"create schema {schema}")
            await succeeds(RESTORE, other, tmp_path)
            assert (await fresh.count("objects"), await apply_migrations(fresh.settings)) == (1, [])
            await purge(fresh.settings)
        finally:
            await world.sql(f"drop database {empty} with (force)")
