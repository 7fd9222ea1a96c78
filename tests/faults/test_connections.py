"""TLS, SASL and ACLs against the real servers, and what stops `run` before it starts."""

import asyncio
import json
import re
import time
from base64 import b64encode, urlsafe_b64encode
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from aiokafka.conn import OAuthAuthenticator
from aiokafka.errors import KafkaError
from pydantic import SecretStr

from actors.consumers import REPOSITORIES
from domain.objects.crm_events import CHESSBOARD
from infra import kafka
from infra.brokers import live_brokers
from infra.errors import UserError
from infra.settings import Settings, load_settings
from ops.cli.failures import explain
from ops.servers.backends import apply_migrations
from ops.servers.topics import create_topics, require_topics, topics_of
from persistence.schema import LATEST
from tests.faults.observe import Logs, assert_reserved_once
from tests.faults.secured import PASSWORD, USER
from tests.postgres.support import ask, dsn_of, via
from tests.support import crm
from tests.support.world import World, eventually

DOCS = Path(__file__).parents[2] / "docs/deployment.md"
WRONG = "not-the-password"


def with_settings(world, **changes):
    return World(Settings(**world.settings.model_dump() | changes))


def tls_dsn(world, authority):
    dsn = world.settings.postgres_dsn.get_secret_value()
    return f"{dsn}?sslmode=verify-full&sslrootcert={authority}"


def documented_acls(prefix):
    rows = re.findall(
        r"^\| \w+ \| (Read|Write) \| (topic|group) \| (.+) \|$", DOCS.read_text(), re.M
    )
    return [
        (operation, kind, prefix + name)
        for operation, kind, names in rows
        for name in re.findall(r"`(.+?)`", names)
    ]


async def failure_of(call):
    """What the command line would print."""
    try:
        await call
    except Exception as error:
        return explain(error)
    pytest.fail("it connected")


async def test_the_documented_acls_are_enough_over_sasl_and_tls(own_world, secured):
    await own_world.create_topics(*REPOSITORIES)
    secured.grant(documented_acls(own_world.settings.kafka_prefix))
    service = with_settings(
        own_world,
        postgres_dsn=tls_dsn(own_world, secured.files / "ca.pem"),
        **secured.kafka("SASL_SSL", "SCRAM-SHA-512"),
    )
    flat = await own_world.add_flat()
    topics = topics_of(REPOSITORIES)
    await eventually(lambda: sees(service, topics))
    async with service.running(*REPOSITORIES) as running:
        # The second buyer's letter waits for the barrier, which needs its own rights.
        await own_world.send(crm.created(flat, uuid4(), 0), crm.created(flat, uuid4(), 1))
        for topic in {next(iter(each.consumer.topics)) for each in REPOSITORIES.values()}:
            await own_world.send(crm.Message(topic, b"invalid"))
        for repository in REPOSITORIES.values():
            await own_world.settled(repository.consumer)
        encrypted = await own_world.sql(
            "select distinct ssl from pg_stat_ssl join pg_stat_activity using (pid) "
            "where datname = current_database() and application_name like 'chessboard %'"
        )
    service.close()
    assert encrypted == [{"ssl": True}]
    assert Logs(running.telemetry).of("fault") == []
    await assert_reserved_once(own_world, flat)
    assert len(await own_world.read(CHESSBOARD.dlq_topic)) == 2


async def sees(world, topics):
    """ACLs take a moment to reach the broker."""
    try:
        await require_topics(world.settings, topics)
    except UserError:
        return False
    return True


async def test_every_way_of_signing_in_to_kafka_can_publish(own_world, secured):
    ways = [
        ("SSL",),
        ("SASL_SSL", "PLAIN"),
        ("SASL_SSL", "SCRAM-SHA-256"),
        ("SASL_SSL", "SCRAM-SHA-512"),
        ("SASL_PLAINTEXT", "SCRAM-SHA-256"),
    ]
    await create_topics(own_world.settings, ["out"], partitions=1)
    secured.grant([("Write", "topic", f"{own_world.settings.kafka_prefix}out")])
    for way in ways:
        client = with_settings(own_world, **secured.kafka(*way))
        await eventually(lambda client=client: sees(client, ["out"]))
        await client.send(crm.Message("out", repr(way).encode()))
    assert [record.value.decode() for record in await own_world.read("out")] == [*map(repr, ways)]


async def test_client_credentials_sign_in_and_a_refusal_names_the_token_endpoint(
    own_world, secured, monkeypatch
):
    asked, said = [], []
    build = OAuthAuthenticator._build_oauth_client_request

    def overhear(*arguments):
        said.append(build(*arguments))
        return said[-1]

    monkeypatch.setattr(OAuthAuthenticator, "_build_oauth_client_request", overhear)

    async def issue(request):
        basic = b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        if request.headers["Authorization"] != f"Basic {basic}":
            return web.json_response({"error": "invalid_client"}, status=401)
        asked.append(dict(await request.post()))
        parts = {"alg": "none"}, {"sub": USER, "exp": int(time.time()) + 600}
        head, claims = (urlsafe_b64encode(json.dumps(each).encode()).rstrip(b"=") for each in parts)
        token = f"{head.decode()}.{claims.decode()}."
        return web.json_response({"access_token": token, "expires_in": 600})

    app = web.Application()
    app.router.add_post("/token", issue)
    await create_topics(own_world.settings, ["out"], partitions=1)
    secured.grant([("Write", "topic", f"{own_world.settings.kafka_prefix}out")])
    async with TestServer(app) as server:
        oauth = secured.kafka("SASL_SSL", "OAUTHBEARER") | {
            "kafka_oauth_token_url": str(server.make_url("/token")),
            "kafka_oauth_scope": "kafka",
        }
        oauth["kafka_oauth_extensions"] = "logicalCluster=lkc-1, identityPoolId=pool-2"
        client = with_settings(own_world, **oauth)
        await eventually(lambda: sees(client, ["out"]))
        await client.send(crm.Message("out", b"signed in"))
        assert [await live_brokers(client.settings) for _ in range(3)] == [{1}] * 3
        wrong = with_settings(own_world, **oauth | {"kafka_sasl_password": WRONG})
        message = await failure_of(require_topics(wrong.settings, []))

    assert [record.value for record in await own_world.read("out")] == [b"signed in"]
    assert asked == [{"grant_type": "client_credentials", "scope": "kafka"}]
    assert said[0].endswith("\1logicalCluster=lkc-1\1identityPoolId=pool-2\1\1")
    assert "CHESSBOARD_KAFKA_OAUTH_TOKEN_URL answered 401" in message
    assert WRONG not in message


async def test_no_client_creates_a_topic_by_asking_about_it(own_world):
    settings, name = own_world.settings, own_world.settings.kafka_prefix + "absent"
    async with kafka.admin(settings) as admin, kafka.producer(settings) as producer:
        await admin.describe_topics([name])
        with pytest.raises(KafkaError):
            await kafka.partitions_of(admin, [name])
        with suppress(TimeoutError):
            await asyncio.wait_for(producer.partitions_for(name), 0.5)
        await create_topics(settings, ["later"], partitions=1)  # The controller works in order.
        assert name not in await admin.list_topics()


async def test_a_topic_that_cannot_be_read_stops_no_other(own_world, secured):
    await own_world.create_topics()
    flat, prefix = await own_world.add_flat(), own_world.settings.kafka_prefix
    unreadable = crm.cancelled(flat, uuid4(), 0)
    secured.deny([("Read", "topic", prefix + unreadable.topic)])
    secured.grant(documented_acls(prefix))
    service = with_settings(own_world, **secured.kafka("SASL_PLAINTEXT"))
    await eventually(lambda: sees(service, topics_of(["chessboard"])))
    await own_world.send(unreadable, crm.created(flat, uuid4(), 1))
    async with service.running() as running:
        await eventually(lambda: own_world.read(CHESSBOARD.output_topic), 30)
    service.close()
    await assert_reserved_once(own_world, flat)
    faults = Logs(running.telemetry).of("fault")
    assert {fault["Task"] for fault in faults} == {"fetch"}
    assert unreadable.topic in faults[0]["Error"]


async def test_a_refused_kafka_connection_says_why_and_shows_no_secret(own_world, secured):
    for mechanism, change, reason in [
        ("PLAIN", {"kafka_sasl_password": WRONG}, "Invalid username or password"),
        ("SCRAM-SHA-256", {"kafka_sasl_password": WRONG}, "invalid credentials"),
        ("SCRAM-SHA-512", {"kafka_sasl_password": WRONG}, "invalid credentials"),
        ("PLAIN", {"kafka_ssl_cafile": secured.files / "other-ca.pem"}, "verify failed"),
        ("PLAIN", {"kafka_ssl_cafile": __file__}, "must be PEM files"),
    ]:
        client = with_settings(own_world, **secured.kafka("SASL_SSL", mechanism) | change)
        message = await failure_of(require_topics(client.settings, []))
        assert reason in message
        assert "CHESSBOARD_KAFKA_" in message
        assert PASSWORD not in message
        assert WRONG not in message


async def test_a_refused_postgres_connection_says_why_and_shows_no_secret(own_world, secured):
    good = tls_dsn(own_world, secured.files / "ca.pem")
    password = re.search(r":(\w+)@", good)[1]
    for dsn, reason in [
        (good.replace(password, WRONG), "password authentication failed"),
        (good.replace("ca.pem", "other-ca.pem"), "verify failed"),
        (good.replace("127.0.0.1", "localhost"), "Hostname mismatch"),
    ]:
        own = own_world.settings.model_copy(update={"postgres_dsn": SecretStr(dsn)})
        message = await failure_of(apply_migrations(own))
        assert reason in message
        assert "CHESSBOARD_POSTGRES_DSN" in message
        assert password not in message
        assert WRONG not in message


async def test_the_systems_authorities_are_checked_as_libpq_does(own_world, secured, monkeypatch):
    system = dsn_of(own_world, query="sslrootcert=system")
    is_encrypted = "select ssl from pg_stat_ssl where pid = pg_backend_pid()"
    for dsn, authority, reason in [
        (system, "other-ca.pem", "verify failed"),
        (system.replace("127.0.0.1", "localhost"), "ca.pem", "Hostname mismatch"),
        (f"{system}&sslmode=require", "ca.pem", "needs sslmode=verify-full"),
    ]:
        monkeypatch.setenv("SSL_CERT_FILE", str(secured.files / authority))
        assert reason in await failure_of(ask(via(own_world, dsn), is_encrypted))
    assert await ask(via(own_world, system), is_encrypted)
    assert await ask(via(own_world, dsn_of(own_world, query="ssl=true")), is_encrypted)

    monkeypatch.setenv("SSL_CERT_FILE", str(secured.files / "other-ca.pem"))
    monkeypatch.setenv("PGSSLROOTCERT", "system")
    assert "verify failed" in await failure_of(ask(own_world, is_encrypted))


@pytest.mark.parametrize("character", "/?#@[")
def test_an_unescaped_password_in_the_dsn_is_refused_without_being_shown(character, monkeypatch):
    dsn = f"postgresql://me:first{character}second@127.0.0.1:5432/chessboard"
    monkeypatch.setenv("CHESSBOARD_POSTGRES_DSN", dsn)
    with pytest.raises(UserError, match="percent-encoded") as refusal:
        load_settings()
    assert not re.search("first|second", str(refusal.value))


@pytest.mark.parametrize(
    "dsn",
    [
        "postgres://me:a%2Fb:c@one.test:5432,two.test:5432/db?target_session_attrs=primary",
        "postgresql://[::1]:5432/db",
        "postgresql:///db?host=/run/postgresql&user=me@work",
        "postgresql://%2Frun%2Fpostgresql/db",
    ],
)
def test_every_form_of_postgres_url_is_accepted(dsn):
    assert Settings(postgres_dsn=dsn).postgres_dsn.get_secret_value() == dsn


async def test_a_missing_topic_stops_the_start_and_is_not_created(own_world):
    missing, *present = topics_of(["chessboard"])
    await create_topics(own_world.settings, present, partitions=1)
    result = own_world.cli("run", CHESSBOARD_HTTP_PORT="0")
    assert result.returncode == 1
    name = own_world.settings.kafka_prefix + missing
    assert f"Kafka has no topic {name}. Create" in " ".join(result.stderr.split())
    async with kafka.admin(own_world.settings) as admin:
        assert name not in await admin.list_topics()


async def test_a_schema_newer_than_the_code_stops_the_start(own_world):
    await own_world.sql("insert into chessboard_migrations values ($1)", LATEST + 1)
    result = own_world.cli("run", CHESSBOARD_HTTP_PORT="0")
    assert result.returncode == 1
    assert "Install the newer release" in " ".join(result.stderr.split())
    assert "Traceback" not in result.stderr
