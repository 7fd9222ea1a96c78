"""Builds and runs the Spring Kafka consumer in `bench/spring`."""

import asyncio
import hashlib
import os
import shutil
import subprocess
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from bench.contenders import LOG_NAME, Contender, Running
from bench.lab import connect
from domain.objects.crm_events import CHESSBOARD
from infra import kafka
from infra.errors import UserError
from infra.settings import Settings
from ops.loadtest.ids import Ids
from ops.local import tools
from ops.local.maven import find_maven, run_maven
from ops.local.ports import LOOPBACK
from ops.local.processes import Command, last_lines

_SOURCE = Path(__file__).with_name("spring")
_LISTENER_THREADS = 3 * len(CHESSBOARD.topics)
_START_TIMEOUT_S = 180


async def _schema(settings: Settings, objects: Mapping[Ids, int]) -> None:
    async with connect(settings) as connection:
        await connection.execute((_SOURCE / "schema.sql").read_text())
        for ids, number in objects.items():
            rows = (
                (ids.objects[n], ids.tenant, ids.projects[n // 1000], "Free") for n in range(number)
            )
            columns = ["id", "tenant_id", "project_id", "status"]
            await connection.copy_records_to_table("objects", records=rows, columns=columns)


@asynccontextmanager
async def _start(settings: Settings) -> AsyncIterator[Running]:
    dsn = urlsplit(settings.postgres_dsn.get_secret_value())
    # Java looks up the machine's own name, which could otherwise become a DNS query.
    (settings.home / "hosts").write_text(f"{LOOPBACK} localhost {os.uname().nodename}\n")
    command: Command = [
        *await asyncio.to_thread(_java_command),
        *(f"--prefix={settings.kafka_prefix}", "--events-log=events.jsonl"),
        f"--spring.kafka.bootstrap-servers={settings.kafka_bootstrap}",
        f"--spring.datasource.url=jdbc:postgresql://{dsn.hostname}:{dsn.port}{dsn.path}",
        f"--spring.datasource.username={dsn.username}",
    ]
    environment = os.environ | {"SPRING_DATASOURCE_PASSWORD": dsn.password or ""}
    with (
        (settings.home / LOG_NAME).open("ab") as log,
        psutil.Popen(
            command,
            cwd=settings.home,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        ) as process,
    ):
        try:
            await _until_assigned(settings, process)
            yield Running({"java": process})
        finally:
            process.kill()


async def _until_assigned(settings: Settings, process: psutil.Popen) -> None:
    """A listener that joined during the run would stop the others for a rebalance."""
    group = settings.kafka_prefix + CHESSBOARD.group
    async with kafka.admin(settings) as admin, asyncio.timeout(_START_TIMEOUT_S):
        while process.poll() is None:
            await asyncio.sleep(0.25)
            if any(each[0] == group for each in await admin.list_consumer_groups()):
                (response,) = await admin.describe_consumer_groups([group])
                _, _, state, _, _, members, *_ = response.groups[0]
                if state == "Stable" and len(members) == _LISTENER_THREADS:
                    return
    tail = last_lines((settings.home / LOG_NAME).read_bytes())
    raise UserError(f"The Spring consumer did not start. Its last output:\n{tail}")


@cache
def _java_command() -> Command:
    """The jar is built in the cache, once for each version of the source."""
    files = sorted(path for path in _SOURCE.rglob("*") if path.is_file())
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
    folder, java_home, maven = tools.CACHE / f"peer-{digest[:12]}", tools.java_home(), find_maven()
    with tools.cached(folder, "Spring Boot with Maven") as progress:
        if progress:
            shutil.copytree(_SOURCE, folder, dirs_exist_ok=True)
            goals = ["-DskipTests", "package"]
            run_maven(maven, java_home, folder, goals, "build the Spring consumer")
    options = "-Xmx1g", "-XX:+UseParallelGC", "-Djdk.net.hosts.file=hosts"
    return [java_home / "bin/java", *options, "-jar", folder / "target/peer.jar"]


BATCHED = Contender("Spring, batched", _schema, _start, ("outbox",))
