"""DSNs as people write them for libpq, and a pooler in between."""

import socket
from urllib.parse import parse_qsl, urlsplit

import asyncpg
import pytest

from infra.errors import UserError
from ops.local.ports import LOOPBACK
from persistence.connection import dsn
from tests.postgres.support import ask, assert_serves, dsn_of, pgbouncer, role, url_of, via


@pytest.fixture
def silent_port():
    """It takes connections and never says a word."""
    with socket.create_server((LOOPBACK, 0)) as listener:
        yield listener.getsockname()[1]


@pytest.mark.parametrize(
    ("query", "session"),
    [
        ("search_path=staging", {"search_path": "staging"}),
        ("options=-csearch_path%3Dstaging", {"search_path": "staging"}),
        ("options=-c%20a.b%3Dx%5C%20y%20--work-mem%3D8MB", {"a.b": "x y", "work_mem": "8MB"}),
        ("sslmode=require&keepalives=1&gssencmode=disable&application_name=psql", {}),
    ],
)
def test_only_server_settings_of_a_dsn_are_sent_to_the_server(query, session):
    assert dsn.parse(f"postgresql://me@db/crm?{query}").session == session


@pytest.mark.parametrize(
    "option",
    [
        "channel_binding=require",
        "hostaddr=::1",
        "connect_timeout=soon",
        "options=-d5",
        "sslmode=",
        "service=absent",
        "port=1,2",
    ],
)
def test_an_option_that_cannot_be_honoured_is_refused_by_name(option):
    with pytest.raises(UserError, match=f"`{option.partition('=')[0]}`"):
        dsn.parse(f"postgresql://me@db/crm?{option}")


def targets(text):
    return [dict(parse_qsl(urlsplit(url).query)) for url in dsn.parse(text).urls]


@pytest.mark.parametrize("form", ["a:1,[::1]:2/crm?", "old:9/crm?host=a,::1&port=1,2&"])
def test_several_hosts_are_tried_in_order_for_one_that_takes_writes(form):
    rest = {"user": "me", "password": "p@s+s", "dbname": "crm", "sslmode": "require"}
    assert targets(f"postgres://me:p%40s+s@{form}ssl=true") == [
        {"host": host, "port": port, "target_session_attrs": "read-write", **rest}
        for host, port in (("a", "1"), ("[::1]", "2"))
    ]


async def test_options_override_the_rest_of_the_url_and_a_plus_is_a_plus(world, silent_port):
    async with role(world) as (name, _):
        await world.sql(f"alter role {name} password 'a+b c'")
        query = f"user={name}&password=a+b%20c&host={LOOPBACK},{LOOPBACK}"
        query += f"&port={silent_port},{url_of(world).port}&connect_timeout=9999"
        assert await ask(via(world, dsn_of(world, query=query)), "select current_user") == name


@pytest.mark.parametrize(
    ("variable", "value"),
    [("PGCHANNELBINDING", "require"), ("PGREQUIREAUTH", "gss"), ("PGSERVICE", "strict")],
)
async def test_protection_asked_for_outside_the_url_is_not_passed_over(
    world, variable, value, monkeypatch, tmp_path
):
    (tmp_path / "services").write_text("[strict]\npassword=100%\ngssencmode=require\n")
    monkeypatch.setenv("PGSERVICEFILE", str(tmp_path / "services"))
    monkeypatch.setenv(variable, value)
    with pytest.raises(UserError, match="is not supported"):
        await ask(world, "select 1")


async def test_a_silent_first_host_is_passed_over_long_before_its_timeout(world, silent_port):
    ports = [silent_port, url_of(world).port]
    service = via(world, dsn_of(world, ports=ports, query="connect_timeout=9999&keepalives=1"))
    assert await ask(service, "select current_database()") == url_of(world).path[1:]


async def test_a_wrong_password_is_reported_rather_than_another_hosts_silence(world, silent_port):
    ports, user = [silent_port, url_of(world).port], f"{url_of(world).username}:wrong"
    service = via(world, dsn_of(world, ports=ports, user=user, query="connect_timeout=2"))
    with pytest.raises(asyncpg.InvalidPasswordError):
        await ask(service, "select 1")


async def test_a_command_names_an_option_that_postgres_does_not_know(world, chessboard):
    ran = await chessboard("migrate", CHESSBOARD_POSTGRES_DSN=dsn_of(world, query="Pooling=true"))
    assert ran.code == 1
    assert "Pooling" in ran.err
    assert "remove that option" in " ".join(ran.err.split())


async def test_the_service_works_through_pgbouncer_in_session_mode(world, chessboard, tmp_path):
    async with pgbouncer(world, tmp_path, "session") as pooled:
        assert (await chessboard("migrate", CHESSBOARD_POSTGRES_DSN=pooled)).code == 0
        await assert_serves(world, via(world, f"{pooled}?options=-csearch_path%3Dpublic"))


async def test_transaction_mode_is_recognised_and_its_sessions_left_as_they_were(
    world, chessboard, tmp_path
):
    async with pgbouncer(world, tmp_path, "transaction") as pooled:
        doctor = await chessboard("doctor", "--json", CHESSBOARD_POSTGRES_DSN=pooled)
        migrate = await chessboard("migrate", CHESSBOARD_POSTGRES_DSN=pooled)
        assert await via(world, pooled).sql("show jit") == await world.sql("show jit")

    (check,) = [each for each in doctor.json["Checks"] if each["Name"] == "postgres"]
    assert (doctor.code, migrate.code, check["Result"]) == (1, 1, "failed")
    assert "transaction mode" in check["Detail"]
    assert "pool_mode to session" in check["Fix"]
