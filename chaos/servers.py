"""The servers that the drills break: a cluster of brokers, and Postgres on a small disk."""

import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from urllib.parse import urlsplit

from ops.local.kafka import Kafka, Quorum
from ops.local.ports import LOOPBACK
from ops.local.postgres import Postgres
from ops.local.processes import Command, run_step
from ops.local.signals import interrupt_on_termination, uninterrupted
from ops.terminal.output import say

BROKERS = 3

_DISK_SIZE = "1500m"
_POSTGRES_SETTINGS = {
    # The server never learns that a silenced connection was given up.
    "max_connections": 600,
    "shared_buffers": "64MB",
    "max_wal_size": "192MB",
    "wal_keep_size": "64MB",
}


class Replica(Postgres):
    """A copy of the primary as it is at the first start, which then streams from `port`."""

    def __init__(self, directory: Path, primary: Postgres, port: int) -> None:
        dsn = urlsplit(primary.dsn)
        source = f"host={LOOPBACK} port={port} user={dsn.username} password={dsn.password}"
        super().__init__(directory, _POSTGRES_SETTINGS | {"primary_conninfo": source})
        self._primary = primary

    def _initialise(self) -> None:
        self._make_cluster_folder()
        shutil.copy(self._primary._password_path, self._password_path)
        backup: Command = [
            *(self._primary.program("pg_basebackup"), f"--dbname={self._primary.dsn}"),
            *(f"--pgdata={self._data}", "--checkpoint=fast", "--no-sync", "--no-manifest"),
        ]
        run_step(backup, "Could not copy the primary.", **self._process_options())
        (self._data / "standby.signal").touch()


class Servers:
    def __init__(self, home: Path, disk: Path | None, brokers: int) -> None:
        self.home = home
        self.disk = disk
        """A file system that holds nothing but Postgres's data, if one could be mounted."""
        settings = {
            "offsets.topic.replication.factor": brokers,
            "min.insync.replicas": brokers // 2 + 1,
            # A crashed broker must outwait its old session before it may register again.
            "broker.session.timeout.ms": 3000,
        }
        quorum = Quorum.of(brokers)
        self.brokers = [Kafka(home / f"kafka-{n}", settings, quorum, n) for n in quorum.controllers]
        self._folders = ((disk or home) / f"postgres-{number}" for number in count())
        self._postgreses: list[Postgres] = []
        self.postgres = self._adopt(Postgres(next(self._folders), _POSTGRES_SETTINGS))
        """The primary."""

    @property
    def kafka_bootstrap(self) -> str:
        return ",".join(broker.bootstrap for broker in self.brokers)

    def start(self) -> None:
        # No broker is ready until most of them run.
        for server in (*self.brokers, self.postgres):
            server.launch()
        for server in (*self.brokers, self.postgres):
            server.wait_until_ready()

    def new_replica(self, port: int) -> Postgres:
        return self._adopt(Replica(next(self._folders), self.postgres, port))

    def destroy(self, postgres: Postgres) -> None:
        """With no checkpoint and no goodbye, yet it frees its shared memory, unlike a SIGKILL."""
        postgres.stop(signal.SIGQUIT)
        postgres.delete_data()
        self._postgreses.remove(postgres)

    def close(self) -> None:
        for broker in self.brokers:
            broker.kill()
        for postgres in list(self._postgreses):
            self.destroy(postgres)

    def _adopt(self, postgres: Postgres) -> Postgres:
        postgres.log_path = self.home / f"{postgres.directory.name}.log"  # Off the disk that fills.
        self._postgreses.append(postgres)
        return postgres


@contextmanager
def own_servers(brokers: int = BROKERS) -> Iterator[Servers]:
    """In a temporary folder. Everything goes when the block ends, or on a signal."""
    with interrupt_on_termination():
        home, cleanup = Path(tempfile.mkdtemp(prefix="chessboard-")), ExitStack()
        try:
            cleanup.callback(shutil.rmtree, home)
            home.chmod(0o711)  # Under root, Postgres runs as another user.
            servers = Servers(home, cleanup.enter_context(_small_disk(home / "disk")), brokers)
            cleanup.callback(servers.close)
            servers.start()
            yield servers
        finally:
            with uninterrupted():
                cleanup.close()


@contextmanager
def _small_disk(folder: Path) -> Iterator[Path | None]:
    folder.mkdir()
    mount: Command = ["mount", "-t", "tmpfs", "-o", f"size={_DISK_SIZE},mode=711", "tmpfs", folder]
    result = subprocess.run(mount, capture_output=True, text=True)
    if result.returncode:
        say(f"No disk will be filled, since none could be mounted: {result.stderr.strip()}")
        yield None
        return
    try:
        yield folder
    finally:
        run_step(["umount", "--lazy", folder], f"Could not unmount {folder}.")
