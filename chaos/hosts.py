"""Hosts that are namespaces of this machine, each with its own processes, sshd, home and address.

They share a bridge in this process's network namespace, which must be one made for them.
"""

import asyncio
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from infra.errors import UserError
from ops.local.processes import last_lines, run_step, wait_until
from ops.local.signals import uninterrupted
from ops.local.tools import CACHE, cached

BRIDGE_ADDRESS = "10.88.0.1"
ADDRESSES = {
    "launcher": "10.88.0.2",
    "head": "10.88.0.10",
    "worker-1": "10.88.0.11",
    "worker-2": "10.88.0.12",
}

_HOME = "/run/host/home"
_PROGRAMS = CACHE / "sshd-and-rsync"
_DEBIAN_PACKAGES = ("openssh-server", "libwrap0", "rsync", "libpopt0")
_TIMEOUT_S = 180

# The host's folder and the checkout's packages may lie in /tmp, so they are bound before it goes.
_BOOT = """
hostname "$1"
mount -t tmpfs run /run
mkdir /run/host /run/packages /run/sshd
mount --bind "$2" /run/host
mount --bind --read-only "$3" /run/packages
mount --bind /run/host/tmp /tmp
for name in passwd hosts nsswitch.conf; do mount --bind /run/host/$name /etc/$name; done
ip link set lo up
. /run/host/home/.bashrc
exec "$(command -v sshd)" -D -e -f /run/host/sshd_config
"""
_FILES = {
    "passwd": f"chessboard:*:0:0::{_HOME}:/bin/bash\nsshd:*:100:65534::/run/sshd:/bin/false\n",
    "hosts": "127.0.0.1 localhost\n" + "".join(f"{ip} {name}\n" for name, ip in ADDRESSES.items()),
    "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
    "sshd_config": "HostKey /run/host/host_key\nStrictModes no\nPidFile none\n",
    "home/.bashrc": f"""
export HOME={_HOME} LANG=C.UTF-8 PYTHONPATH=/run/host/site
export PATH={sys.base_prefix}/bin:/usr/sbin:/usr/bin:{_PROGRAMS}/usr/sbin:{_PROGRAMS}/usr/bin
export LD_LIBRARY_PATH={_PROGRAMS}/usr/lib/{sysconfig.get_config_var("MULTIARCH")}
export PIP_NO_INDEX=1 PIP_CONFIG_FILE=/dev/null
export RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=nowhere
""",
    # Without this file, a head asks the clouds' metadata addresses where it is running.
    "home/ray_bootstrap_config.yaml": "provider: {type: local}\n",
}


def fetch_programs() -> None:
    """Unpacked and not installed, because Debian's package would start an sshd on this machine."""
    if shutil.which("sshd", path="/usr/sbin") and shutil.which("rsync", path="/usr/bin"):
        return
    failure = "Could not get Debian's sshd and rsync. Run `apt-get update`, or install them."
    with cached(_PROGRAMS, "sshd and rsync") as progress:
        if progress:
            run_step(["apt-get", "download", *_DEBIAN_PACKAGES], failure, cwd=_PROGRAMS)
            for package in _PROGRAMS.glob("*.deb"):
                run_step(["dpkg-deb", "--extract", package, _PROGRAMS], failure)


def make_bridge() -> None:
    if psutil.net_if_stats().keys() != {"lo"}:
        raise UserError("The hosts need an empty network namespace, and this one has a network.")
    _ip(
        "link set lo up",
        "link add name hosts type bridge",
        f"address add {BRIDGE_ADDRESS}/24 dev hosts",
        "link set dev hosts up",
    )


class Host:
    def __init__(self, name: str, folder: Path, init: psutil.Process) -> None:
        self.name = name
        self.home = folder / "home"
        self._folder = folder
        self._init = init

    async def run(self, script: str) -> str:
        """Run a shell script in the host's home, with Ray on its PATH, and give its output."""
        enter = "nsenter", f"--target={self._init.pid}", "--net", "--pid", "--mount", "--uts"
        prelude = f". {_HOME}/.bashrc; cd; PATH=$PATH:~/chessboard/venv/bin"
        process = await asyncio.create_subprocess_exec(
            *(*enter, "env", "-i", "timeout", str(_TIMEOUT_S)),
            *("bash", "--norc", "-ec", f"{prelude}; {script}"),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        output, errors = await process.communicate()
        if process.returncode:
            raise UserError(f"`{script}` failed on {self.name}:\n{last_lines(errors + output)}")
        return output.decode()

    def plug_in(self) -> None:
        _ip(f"link set dev {self.name} master hosts up")

    def unplug(self) -> None:
        """The host keeps its carrier, so nobody is told and no connection closes."""
        _ip(f"link set dev {self.name} nomaster")

    def attempts_to_leave(self) -> int:
        """How often a program aimed a socket outside the bridge's subnet, by the kernel's count."""
        counters = Path(f"/proc/{self._init.pid}/net")
        names, values = (line.split() for line in (counters / "snmp").read_text().splitlines()[:2])
        return int(values[names.index("OutNoRoutes")])

    def save_logs(self, logs: Path) -> None:
        with suppress(FileNotFoundError):
            shutil.copy(self.home / "chessboard/node.log", logs / f"{self.name}-node.log")
        for session in self._folder.glob("tmp/ray/session_2*/logs"):
            shutil.copytree(session, logs / self.name, dirs_exist_ok=True)


@contextmanager
def hosts(folder: Path, logs: Path) -> Iterator[dict[str, Host]]:
    """The launcher's ~/.ssh/chessboard signs in to every host as `chessboard`."""
    cleanup = ExitStack()
    try:
        started = {}
        key = _new_key(folder / "key")
        for name in ADDRESSES:
            _furnish(folder / name, key)
            started[name] = _boot(name, folder / name, logs, cleanup)
            cleanup.callback(started[name].save_logs, logs)
        shutil.copy(key, started["launcher"].home / ".ssh/chessboard")
        yield started
    finally:
        with uninterrupted():
            cleanup.close()


def _furnish(folder: Path, key: Path) -> None:
    for name in ("home/.ssh", "site", "tmp"):
        (folder / name).mkdir(parents=True)
    for name, text in _FILES.items():
        (folder / name).write_text(text)
    _new_key(folder / "host_key")
    shutil.copy(key.with_suffix(".pub"), folder / "home/.ssh/authorized_keys")
    shutil.copy(Path(__file__).with_name("host_site.py"), folder / "site/sitecustomize.py")
    _lend_packages(folder / "home/chessboard/venv")


def _lend_packages(environment: Path) -> None:
    """A host has no package index, so its pip finds every dependency installed already."""
    venv.create(environment, symlinks=True)
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "lent.pth").write_text("/run/packages\n")
    for name in ("pip", "ray"):
        script = environment / "bin" / name
        text = Path(sys.executable).with_name(name).read_text()
        script.write_text(re.sub("^#!.*", f"#!{_HOME}/chessboard/venv/bin/python3", text))
        script.chmod(0o755)


def _boot(name: str, folder: Path, logs: Path, cleanup: ExitStack) -> Host:
    unshare = "unshare", "--net", "--pid", "--mount-proc", "--uts", "--kill-child"
    log = logs / f"{name}-sshd.log"
    with log.open("wb") as output:
        parent = psutil.Popen(
            [*unshare, "sh", "-ec", _BOOT, "boot", name, folder, sysconfig.get_path("purelib")],
            env={"PATH": "/usr/sbin:/usr/bin"},
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    if not wait_until(lambda: b"Server listening" in log.read_bytes(), 20):
        raise UserError(f"The host {name} did not start:\n{last_lines(log.read_bytes())}")
    (init,) = parent.children()
    cleanup.callback(parent.wait)
    cleanup.callback(init.kill)  # The kernel then ends every other process of that host.
    host = Host(name, folder, init)
    _ip(f"link add name {name} type veth peer name eth0 netns {init.pid}")
    asyncio.run(host.run(f"ip address add {ADDRESSES[name]}/24 dev eth0; ip link set dev eth0 up"))
    host.plug_in()
    return host


def _new_key(path: Path) -> Path:
    run_step(["ssh-keygen", "-t", "ed25519", "-N", "", "-f", path], "Could not make an SSH key.")
    return path


def _ip(*commands: str) -> None:
    for command in commands:
        run_step(["ip", *command.split()], f"`ip {command}` was refused.")
