"""PostgreSQL and Kafka together, in the background, with their data under one folder."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from infra.errors import UserError
from ops.local.kafka import Kafka
from ops.local.postgres import Postgres
from ops.local.signals import interrupt_on_termination, uninterrupted


class LocalStack:
    """The settings are added to postgresql.conf and server.properties whenever a server starts."""

    def __init__(
        self,
        home: Path,
        postgres_settings: Mapping[str, object] | None = None,
        kafka_settings: Mapping[str, object] | None = None,
    ) -> None:
        self.home = home.resolve()
        self.postgres = Postgres(self.home / "postgres", postgres_settings)
        self.kafka = Kafka(self.home / "kafka", kafka_settings)

    @property
    def running(self) -> bool:
        return self.postgres.running and self.kafka.running

    @property
    def postgres_dsn(self) -> str:
        return self.postgres.dsn

    @property
    def kafka_bootstrap(self) -> str:
        return self.kafka.bootstrap

    def up(self) -> None:
        """Start whichever server is not running. If that fails, end what this call started."""
        try:
            with interrupt_on_termination(), self._lock():
                self._start_missing()
        except OSError as error:
            raise UserError(
                f"Could not start the local stack in {self.home}: {error}. "
                "Put that right, or set CHESSBOARD_HOME to another folder."
            ) from error

    def down(self) -> None:
        """Stop both servers. Their data stays."""
        if self.home.is_dir():
            with self._lock():
                self.kafka.stop()
                self.postgres.stop()

    def _start_missing(self) -> None:
        # Kafka takes longer, so Postgres is set up and started while it boots.
        missing = [server for server in (self.kafka, self.postgres) if not server.running]
        try:
            for server in missing:
                server.launch()
            self.postgres.wait_until_ready()
            self.kafka.wait_until_ready()
        except BaseException:
            with uninterrupted():
                if self.kafka in missing:
                    self.kafka.kill()  # A broker that is still starting is slow to obey SIGTERM.
                if self.postgres in missing:
                    self.postgres.stop()
            raise

    def _lock(self) -> FileLock:
        self.home.mkdir(parents=True, exist_ok=True)
        return FileLock(self.home / "stack.lock")


@contextmanager
def throwaway_stack(
    postgres_settings: Mapping[str, object] | None = None,
    kafka_settings: Mapping[str, object] | None = None,
) -> Iterator[LocalStack]:
    """A running stack in a temporary folder. Both go when the block ends, or on a signal."""
    with interrupt_on_termination():
        home = Path(tempfile.mkdtemp(prefix="chessboard-"))
        stack = LocalStack(home, postgres_settings, kafka_settings)
        try:
            home.chmod(0o711)  # Under root, Postgres runs as another user.
            stack.up()
            yield stack
        finally:
            with uninterrupted():
                stack.kafka.kill()
                stack.postgres.stop()  # Killed, it would leave its shared memory behind.
                stack.postgres.delete_data()
                shutil.rmtree(home)
