"""Settings, migrations and the command's first moments."""

import asyncio
import subprocess
import sys
from uuid import UUID

import pytest

from actors.shard.routing import owner
from infra.errors import UserError
from infra.loops import Backoff
from infra.settings import load_settings
from infra.telemetry import Telemetry
from ops.servers.backends import apply_migrations, current_settings
from persistence.schema import MIGRATIONS
from tests.support.databases import database, settings_for


@pytest.fixture
def empty_database(stack, tmp_path):
    with database(stack) as name:
        yield settings_for(stack, name, tmp_path)


async def test_copies_that_start_at_once_apply_each_migration_once(empty_database):
    applied = await asyncio.gather(*(apply_migrations(empty_database) for _ in range(4)))
    assert sorted(applied) == [[], [], [], sorted(MIGRATIONS)]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("CHESSBOARD_SHARDS", "0"),
        ("CHESSBOARD_ORDERING", "secret"),
        ("CHESSBOARD_ORDERING_WAIT_S", "nan"),
        ("CHESSBOARD_NOT_FOUND_BACKOFF_S", "30,secret"),
        ("CHESSBOARD_SWEEP_INTERVAL_S", "0"),
        ("CHESSBOARD_POSTGRES_DSN", "host=db password=secret"),
    ],
)
def test_a_bad_setting_is_named_and_its_value_is_not_repeated(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(UserError, match=name) as error:
        load_settings()
    assert "secret" not in str(error.value)


def test_one_server_without_the_other_is_refused(monkeypatch):
    monkeypatch.setenv("CHESSBOARD_POSTGRES_DSN", "postgresql://127.0.0.1/chessboard")
    monkeypatch.delenv("CHESSBOARD_KAFKA_BOOTSTRAP", raising=False)
    with pytest.raises(UserError, match="CHESSBOARD_KAFKA_BOOTSTRAP is not"):
        current_settings(kafka=True)


def test_help_imports_nothing_heavy():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "ops.cli", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"ray", "aiokafka", "asyncpg", "pydantic", "aiohttp"}


def test_an_objects_shard_is_the_same_in_every_process():
    assert owner(UUID("019b55c0-7a10-7c3e-9f21-5d0c8e6a4b17"), 256) == 32


async def test_the_backoff_doubles_from_one_second_and_stays_at_a_minute(monkeypatch):
    sleeps = []

    async def sleep(seconds):
        sleeps.append(seconds)

    monkeypatch.setattr(asyncio, "sleep", sleep)
    backoff = Backoff(Telemetry("test", "info"), "test")
    for _ in range(8):
        await backoff.after("down")

    assert sleeps == [1, 2, 4, 8, 16, 32, 60, 60]
