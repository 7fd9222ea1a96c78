"""Running, finding again and ending the processes that the local stack starts."""

import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from infra.errors import UserError

Command = Sequence[str | Path]


def run_step(command: Command, failure: str, **options: Any) -> None:
    """Run a set-up command to its end. If it fails, say `failure` and quote its last lines."""
    options.setdefault("stdin", subprocess.DEVNULL)
    process = psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)
    with process:
        try:
            output, _ = process.communicate()
        except BaseException:
            kill_tree(process)
            raise
    if process.returncode:
        raise UserError(f"{failure}\n{last_lines(output)}")


def last_lines(output: bytes) -> str:
    lines = output[-4000:].decode(errors="replace").splitlines()
    return "\n".join(f"  {line}" for line in lines[-12:])


def wait_until(condition: Callable[[], bool], timeout_s: float) -> bool:
    deadline = time.monotonic() + timeout_s
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def start_time(process: psutil.Process) -> float:
    """With the pid, this tells a process from a later one that was given the same pid."""
    # Linux counts from boot, and its idea of when that was moves whenever the clock is set.
    return round(process.create_time() - (psutil.boot_time() if psutil.LINUX else 0), 2)


def is_alive(process: psutil.Process) -> bool:
    try:
        # A dying JVM shows as a zombie while its other threads still hold its ports and locks.
        return process.is_running() and (
            process.status() != psutil.STATUS_ZOMBIE or (psutil.LINUX and process.num_threads() > 1)
        )
    except psutil.NoSuchProcess:
        return False


def kill_tree(root: psutil.Process) -> None:
    """SIGKILL a process and its descendants, and wait until they are dead."""
    family = [root]
    with suppress(psutil.NoSuchProcess):
        root.suspend()  # Or it could fork a child that the list misses.
        family += root.children(recursive=True)
    for process in family:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    wait_until(lambda: not any(map(is_alive, family)), timeout_s=30)
