"""Cleans up after a process that may be killed outright. Runs as a process of its own."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

from ops.local.processes import kill_tree, start_time, wait_until

_STRAGGLERS_TIMEOUT_S = 20


@contextmanager
def janitor(folder: str, processes: list[psutil.Process]) -> Iterator[None]:
    """Should we die inside the block, the processes are killed and the folder is deleted."""
    identities = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            identities.append(f"{process.pid}:{start_time(process)}")
    command = [sys.executable, "-P", "-m", __name__, folder, *identities]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as watcher:
        try:
            yield
        finally:
            watcher.kill()


def _clean_up_after_parent(folder: str, *identities: str) -> None:
    sys.stdin.read()  # The pipe closes when the parent dies.
    # All are listed first: one that ends because another was killed would orphan its children.
    family: list[psutil.Process] = []
    for identity in identities:
        pid, started = identity.split(":")
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(int(pid))
            if start_time(process) == float(started):
                family += process, *process.children(recursive=True)
    for process in family:
        kill_tree(process)
    # One that began too late for the list ends by itself, but makes the folder again as it starts.
    wait_until(lambda: not _is_in_use(folder), _STRAGGLERS_TIMEOUT_S)
    shutil.rmtree(folder, ignore_errors=True)


def _is_in_use(folder: str) -> bool:
    others = (each for each in psutil.process_iter(["cmdline"]) if each != psutil.Process())
    return any(folder in word for each in others for word in each.info["cmdline"] or ())


if __name__ == "__main__":
    _clean_up_after_parent(*sys.argv[1:])
