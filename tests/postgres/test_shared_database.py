"""A database that somebody else has set up, and that others use too."""

import asyncio
from contextlib import asynccontextmanager, closing
from uuid import uuid4

import pytest

from actors.supervisor.supervisor import Supervisor
from domain.wire.messages import Outgoing
from infra.errors import UserError
from infra.telemetry import Telemetry
from ops.servers.backends import apply_migrations
from persistence import schema
from persistence.connection import environment
from persistence.events import outbox
from persistence.service.seats import Seats
from tests.postgres.support import ask, assert_serves, dsn_of, role, url_of, via
from tests.support.crm import PROJECT, TENANT
from tests.support.jobs import purge
from tests.support.world import eventually


async def in_schema(world, name, *statements):
    """An environment beside the world's own, which is in `public`."""
    await world.sql(f"create schema {name}")
    prefix = f"{world.settings.kafka_prefix}{name}."
    other = via(world, dsn_of(world, query=f"search_path={name},public"), kafka_prefix=prefix)
    for statement in statements:
        await other.sql(statement)
    await apply_migrations(other.settings)
    return other


@asynccontextmanager
async def asking_for_a_seat(world):
    seats, seated = Seats(world.settings, "relay", 1), asyncio.Event()

    async def work(_):
        seated.set()
        await asyncio.Future()

    task = asyncio.create_task(seats.occupy(work))
    try:
        await eventually(lambda: seated.is_set() or seats.standing_by)
        yield seated
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)


async def test_each_schema_has_its_own_seats_locks_and_notifications(world):
    staging, testing = await in_schema(world, "staging"), await in_schema(world, "testing")
    async with (
        asking_for_a_seat(world) as first,
        asking_for_a_seat(staging) as second,
        asking_for_a_seat(testing) as third,
        asking_for_a_seat(staging) as spare,
    ):
        assert [seat.is_set() for seat in (first, second, third, spare)] == [True] * 3 + [False]

    ours, theirs, heard = await world.connect(), await staging.connect(), []
    async with ours.transaction(), theirs.transaction(), asyncio.timeout(30):
        await environment.lock(ours, "chessboard recount")
        await environment.lock(theirs, "chessboard recount")
    await outbox.listen(theirs, heard.append)
    await outbox.add(ours, [Outgoing("production", b"", b"", [])])
    await outbox.add(theirs, [Outgoing("staging", b"", b"", [])])
    await eventually(lambda: heard)
    await asyncio.gather(ours.close(), theirs.close())
    assert heard == ["staging"]


async def test_another_tools_schema_migrations_is_left_alone(world):
    theirs = "create table schema_migrations as select '20240101' as version"
    shared = await in_schema(world, "shared", theirs)

    assert await apply_migrations(shared.settings) == []
    assert await shared.sql("select * from schema_migrations") == [{"version": "20240101"}]
    assert await shared.count("shared.chessboard_migrations") == len(schema.MIGRATIONS)


async def test_a_table_of_the_same_name_is_named_and_nothing_is_created(world):
    with pytest.raises(UserError, match=r'"history".*search_path'):
        await in_schema(world, "shared", "create table history (note text)")
    tables = await world.sql("select tablename from pg_tables where schemaname = 'shared'")
    assert tables == [{"tablename": "history"}]


async def test_the_documented_grants_are_enough_whatever_the_databases_defaults(
    world, chessboard, tmp_path
):
    database = url_of(world).path[1:]
    await world.sql("create publication everything for all tables")
    async with role(world) as (name, user):
        for default in (
            "default_transaction_isolation = serializable",
            "statement_timeout = '2s'",
            "lock_timeout = '1s'",
            "idle_session_timeout = '2s'",
            "datestyle = German",
        ):
            await world.sql(f"alter role {name} set {default}")
        await world.sql(f"revoke all on database {database} from public")
        await world.sql(f"grant connect on database {database} to {name}")
        limited = {"CHESSBOARD_POSTGRES_DSN": dsn_of(world, user=user)}
        service = via(world, limited["CHESSBOARD_POSTGRES_DSN"])
        await world.sql(f"grant select on all tables in schema public to {name}")
        checks = (await chessboard("doctor", "--json", **limited)).json["Checks"]
        grants = str([check["Detail"] for check in checks if check["Result"] == "failed"])
        assert "TEMPORARY" in grants
        assert "DELETE on" in grants

        await world.sql(f"grant temporary on database {database} to {name}")
        await world.sql(f"grant insert, update, delete on all tables in schema public to {name}")
        assert await apply_migrations(service.settings) == []
        assert await ask(service, "show transaction_isolation") == "read committed"
        assert await ask(service, "show statement_timeout") == "1min"
        running = await assert_serves(world, service)
        assert b'"fault"' not in running.telemetry.collect().logs
        with closing(Supervisor(service.settings, {}, Telemetry("test", "info"))) as supervisor:
            await purge(service.settings)
            await supervisor.vacuum()
        file = tmp_path / "flats.csv"
        file.write_text(f"PropertyObjectId,TenantId,ProjectId\n{uuid4()},{TENANT},{PROJECT}\n")
        imported = await chessboard("objects", "import", file, "--blank-status", "Free", **limited)
        assert (imported.code, await world.count("objects")) == (0, 3)

        await world.sql("delete from chessboard_migrations where number > 2")
        with pytest.raises(UserError, match="as the tables' owner"):
            await apply_migrations(service.settings)


async def test_every_table_can_be_published_and_has_its_grants_checked(world):
    rows = await world.sql(
        """
        select relname, relreplident = 'f' or exists (
            select from pg_index where indrelid = pg_class.oid and indisprimary
        )
            or relkind = 'p' as has_identity, relispartition
        from pg_class where relkind in ('r', 'p') and relnamespace = 'public'::regnamespace
        """
    )
    assert [row["relname"] for row in rows if not row["has_identity"]] == []
    assert {row["relname"] for row in rows if not row["relispartition"]} == set(schema.tables())
