"""A PostgreSQL server on loopback, as durable as a production one."""

import os
import pwd
import re
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from ops.local.ports import LOOPBACK
from ops.local.processes import Command, is_alive, run_step
from ops.local.server import Server
from ops.local.tools import conda_forge
from persistence.connection.dsn import LOCAL_DSN_FILE

_NAME = "chessboard"
_OLDEST_MAJOR = 15
_DOWNLOADED_MAJOR = 17
_LOCALE = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
# For root's data when the account that runs the server cannot enter the stack's home.
_SYSTEM_DATA = Path("/var/lib/pin-chessboard")

_SETTINGS = {
    "listen_addresses": LOOPBACK,
    "unix_socket_directories": "",
    "max_connections": 200,
    "shared_buffers": "512MB",
    "max_wal_size": "4GB",
    "timezone": "UTC",
    "log_timezone": "UTC",
}


class Postgres(Server):
    name = "PostgreSQL"
    _stop_signal = signal.SIGINT  # On SIGTERM it would wait for every client to leave.

    @property
    def dsn(self) -> str:
        address = f"{LOOPBACK}:{self.port}"
        return f"postgresql://{_NAME}:{self._password_path.read_text()}@{address}/{_NAME}"

    def wait_until_ready(self) -> None:
        super().wait_until_ready()
        path = self.directory / LOCAL_DSN_FILE
        path.touch(mode=0o600)
        path.write_text(self.dsn)

    def program(self, name: str) -> Path:
        """One of PostgreSQL's programs, of the version that made this server's data."""
        return _binaries(int((self._data / "PG_VERSION").read_text())) / name

    def delete_data(self) -> None:
        if self._cluster.exists():
            shutil.rmtree(self._cluster.resolve())

    @property
    def _password_path(self) -> Path:
        return self.directory / "password"

    @property
    def _cluster(self) -> Path:
        """The folder that the server's account owns, or a link to it."""
        return self.directory / "cluster"

    @property
    def _data(self) -> Path:
        return self._cluster.resolve() / "data"

    def _prepare(self, port: int) -> Command:
        if not self._data.exists():
            self._initialise()
        settings = {**_SETTINGS, "port": port, **self._extra_settings}
        lines = [f"{key} = {_quoted(value)}\n" for key, value in settings.items()]
        (self._data / "postgresql.conf").write_text("".join(lines))
        self._release_lock_of_zombie()
        return [self.program("postgres"), "-D", self._data]

    def _is_ready(self) -> bool:
        lines = self._lock_file()
        return len(lines) >= 8 and lines[0] == str(self.pid) and lines[7].strip() == "ready"

    def _process_options(self) -> dict[str, Any]:
        # PGPORT and the like are meant for the user's other servers.
        environment = {k: v for k, v in os.environ.items() if not k.startswith("PG")}
        return {"cwd": "/", "env": environment | {"LC_ALL": _LOCALE}, **_account()}

    def _initialise(self) -> None:
        """Build the data aside and then rename it, so that an interrupted run leaves no half."""
        binaries = _binaries()
        cluster = self._make_cluster_folder()
        draft, password_copy, script = cluster / "draft", cluster / "password", cluster / "init.sql"
        shutil.rmtree(draft, ignore_errors=True)
        self._password_path.touch(mode=0o600)
        self._password_path.write_text(secrets.token_hex(16))
        _hand_over(shutil.copy(self._password_path, password_copy))
        script.write_text(f"CREATE DATABASE {_NAME}\n")
        failure = f"Could not create the local PostgreSQL's data in {cluster}."
        initdb: Command = [
            *(binaries / "initdb", "-D", draft, "-U", _NAME, "--pwfile", password_copy),
            *("--auth=scram-sha-256", "--encoding=UTF8", f"--locale={_LOCALE}"),
        ]
        run_step(initdb, failure, **self._process_options())
        create: Command = [binaries / "postgres", "--single", "-D", draft, "-c", "exit_on_error=on"]
        with script.open() as sql:
            run_step([*create, "postgres"], failure, stdin=sql, **self._process_options())
        password_copy.unlink()
        script.unlink()
        draft.rename(self._data)

    def _make_cluster_folder(self) -> Path:
        if not self._cluster.exists():
            self._cluster.unlink(missing_ok=True)  # A link whose target was deleted.
            if _account_can_execute(self.directory):
                self._cluster.mkdir(mode=0o700)
            else:
                _SYSTEM_DATA.mkdir(exist_ok=True)
                _SYSTEM_DATA.chmod(0o755)
                self._cluster.symlink_to(tempfile.mkdtemp(prefix="postgres-", dir=_SYSTEM_DATA))
        _hand_over(self._cluster)
        return self._cluster.resolve()

    def _lock_file(self) -> list[str]:
        try:
            return (self._data / "postmaster.pid").read_text().splitlines()
        except FileNotFoundError:
            return []

    def _release_lock_of_zombie(self) -> None:
        """Postgres takes a killed predecessor that nobody has reaped for a running one."""
        with suppress(psutil.NoSuchProcess):
            if (lines := self._lock_file()) and not is_alive(psutil.Process(int(lines[0]))):
                (self._data / "postmaster.pid").unlink()


def _quoted(value: object) -> str:
    return "'" + str(value).replace("\\", "\\\\").replace("'", "''") + "'"


def _account() -> dict[str, Any]:
    """Subprocess options for the account that runs Postgres, which refuses to run as root."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def _hand_over(path: Path | str) -> None:
    if account := _account():
        os.chown(path, account["user"], account["group"])


def _account_can_execute(path: Path) -> bool:
    test: Command = ["/bin/sh", "-c", 'test -x "$0"', path]
    return subprocess.run(test, cwd="/", **_account()).returncode == 0


def _binaries(major: int | None = None) -> Path:
    """The server's bin folder: of that major version, or of any supported one for new data."""
    on_path = [Path(found).resolve()] if (found := shutil.which("postgres")) else []
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/postgres"), reverse=True)
    for program in filter(_account_can_execute, on_path + debian):
        version = _major_version(program)
        if version == major or (major is None and version >= _OLDEST_MAJOR):
            return program.parent
    return conda_forge(f"postgresql={major or _DOWNLOADED_MAJOR}")


def _major_version(program: Path) -> int:
    banner = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    version = re.search(r"\d+", banner)
    return int(version[0]) if version else 0
