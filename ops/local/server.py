"""A background server that outlives the command that started it."""

import signal
import subprocess
import threading
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import psutil

from infra.errors import UserError
from ops.local.ports import free_port, is_free
from ops.local.processes import Command, is_alive, kill_tree, last_lines, start_time, wait_until

_START_TIMEOUT_S = 180
_STOP_TIMEOUT_S = 60


class _Launch(msgspec.Struct):
    """The latest launch, kept on disk so that any later command finds the server."""

    pid: int
    start_time: float
    port: int


class Server(ABC):
    name: str
    _stop_signal: signal.Signals

    def __init__(self, directory: Path, settings: Mapping[str, object] | None = None) -> None:
        self.directory = directory
        self.log_path = directory / "server.log"
        self._extra_settings = dict(settings or {})
        self._launch_path = directory / "launch.json"

    @property
    def pid(self) -> int | None:
        process = self._process()
        return process.pid if process else None

    @property
    def running(self) -> bool:
        return self._process() is not None

    @property
    def port(self) -> int:
        """The port that it listens on, or last listened on."""
        launch = self._last_launch()
        if launch is None:
            raise UserError(f"The local {self.name} is not set up. Run `chessboard local up`.")
        return launch.port

    def start(self) -> None:
        """Return once it accepts clients. It keeps its previous port if that is free."""
        if not self.running:
            self.launch()
        self.wait_until_ready()

    def stop(self, how: signal.Signals | None = None) -> None:
        """Shut down cleanly, or by force if that takes over a minute."""
        if process := self._process():
            with suppress(psutil.NoSuchProcess):
                process.send_signal(how or self._stop_signal)
                process.resume()
            if not wait_until(lambda: not is_alive(process), _STOP_TIMEOUT_S):
                kill_tree(process)

    def kill(self) -> None:
        """Crash it: SIGKILL to each of its processes."""
        if process := self._process():
            kill_tree(process)

    def launch(self) -> None:
        """Start the process without waiting for it to be ready."""
        self.directory.mkdir(parents=True, exist_ok=True)
        last = self._last_launch()
        port = last.port if last and is_free(last.port) else free_port()
        command = self._prepare(port)
        with self.log_path.open("ab") as log:
            child = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self._process_options(),
            )
        try:
            self._remember(_Launch(child.pid, start_time(psutil.Process(child.pid)), port))
        except BaseException:
            child.kill()
            raise
        finally:
            threading.Thread(target=child.wait, name=f"reap {self.name}", daemon=True).start()

    def wait_until_ready(self) -> None:
        in_time = wait_until(lambda: not self.running or self._is_ready(), _START_TIMEOUT_S)
        if not (in_time and self.running):
            problem = "stopped while starting" if in_time else f"took over {_START_TIMEOUT_S} s"
            raise UserError(
                f"The local {self.name} {problem}. Its log, {self.log_path}, ends:\n"
                + last_lines(self.log_path.read_bytes())
            )

    @abstractmethod
    def _prepare(self, port: int) -> Command:
        """Create the data on first use, write the configuration and return the command to run."""

    @abstractmethod
    def _is_ready(self) -> bool: ...

    def _process_options(self) -> dict[str, Any]:
        return {"cwd": self.directory}

    def _remember(self, launch: _Launch) -> None:
        draft = self._launch_path.with_suffix(".new")
        draft.write_bytes(msgspec.json.encode(launch))
        draft.replace(self._launch_path)

    def _last_launch(self) -> _Launch | None:
        try:
            return msgspec.json.decode(self._launch_path.read_bytes(), type=_Launch)
        except (FileNotFoundError, NotADirectoryError, msgspec.DecodeError):
            return None  # A power cut can leave the file empty, and the server is gone then too.

    def _process(self) -> psutil.Process | None:
        if launch := self._last_launch():
            with suppress(psutil.NoSuchProcess):
                process = psutil.Process(launch.pid)
                if start_time(process) == launch.start_time and is_alive(process):
                    return process
        return None
