"""`chessboard run` as a child process, for the demo, the load test and the tests."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self
from urllib.request import ProxyHandler, build_opener

from infra.errors import UserError
from infra.settings import PREFIX, Settings
from ops.local.ports import LOOPBACK, free_port
from ops.local.processes import last_lines, wait_until
from ops.local.signals import uninterrupted

_START_TIMEOUT_S = 240
_STOP_TIMEOUT_S = 60


def environment_of(settings: Settings) -> dict[str, str]:
    """The environment that points a `chessboard` command at these servers and sets no more."""
    inherited = {
        key: value
        for key, value in os.environ.items()
        if not key.startswith(PREFIX) and key != "RAY_ADDRESS"
    }
    return inherited | {
        f"{PREFIX}POSTGRES_DSN": settings.postgres_dsn.get_secret_value(),
        f"{PREFIX}KAFKA_BOOTSTRAP": settings.kafka_bootstrap,
        f"{PREFIX}KAFKA_PREFIX": settings.kafka_prefix,
        f"{PREFIX}HOME": str(settings.home),
    }


class ServiceProcess:
    """As a context manager it starts, waits until it is ready, and stops at the end."""

    command = "run"
    port_setting = "HTTP_PORT"

    def __init__(
        self,
        settings: Settings,
        log_path: Path,
        *,
        arguments: Sequence[str] = (),
        environment: Mapping[str, str] = {},
    ) -> None:
        port = free_port()
        self.url = f"http://{LOOPBACK}:{port}"
        self.log_path = log_path
        with log_path.open("ab") as log:
            # Its own session, so that Ctrl-C reaches only us, and we stop things in order.
            self.process = subprocess.Popen(
                [sys.executable, "-m", "ops.cli", self.command, *arguments],
                env=environment_of(settings)
                | {f"{PREFIX}{self.port_setting}": str(port), **environment},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def __enter__(self) -> Self:
        try:
            self.wait_until_ready()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        with uninterrupted():
            self.stop()

    def get(self, path: str) -> str:
        with build_opener(ProxyHandler({})).open(self.url + path, timeout=5) as response:
            return str(response.read().decode())

    def wait_until_ready(self) -> None:
        def is_ready() -> bool:
            if self.process.poll() is not None:
                raise self._not_ready()
            with suppress(OSError):
                self.get("/readyz")
                return True
            return False

        if not wait_until(is_ready, _START_TIMEOUT_S):
            raise self._not_ready()

    def _not_ready(self) -> UserError:
        tail = last_lines(self.log_path.read_bytes())
        return UserError(f"The service did not become ready. Its last output:\n{tail}")

    def stop(self) -> int:
        """SIGTERM, and SIGKILL if that is not obeyed. Gives the exit status."""
        self.process.terminate()
        try:
            return self.process.wait(_STOP_TIMEOUT_S)
        except subprocess.TimeoutExpired:
            return self.kill()

    def kill(self) -> int:
        self.process.kill()
        return self.process.wait()


class ApiProcess(ServiceProcess):
    """`chessboard api` in the same way."""

    command = "api"
    port_setting = "API_PORT"
