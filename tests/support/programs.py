"""Programs that conda-forge lacks: this machine's, or else Debian's, unpacked and not installed."""

import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from ops.local.tools import CACHE, cached


def debian_program(package, path):
    """`path` is the program's place in the package."""
    name, folder = Path(path).name, CACHE / f"debian-{package}"
    if found := shutil.which(name):
        return found
    assert shutil.which("apt-get"), f"The tests need {name}. Install it and put it on PATH."
    launcher = folder / name
    with cached(folder, f"Debian's {package}") as progress:
        if progress:
            _unpack(package, folder)
        if not launcher.exists():
            libraries = {str(each.parent) for each in folder.rglob("lib*.so*")}
            search = shlex.quote(":".join(sorted(libraries)))
            program = shlex.quote(str(folder / path))
            launcher.write_text(f'#!/bin/sh\nLD_LIBRARY_PATH={search} exec {program} "$@"\n')
            launcher.chmod(0o755)
    return str(launcher)


def _unpack(package, folder):
    """With the libraries that this machine lacks. It needs no root, and starts no service."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o755)  # Under root, apt downloads as another user.
        for name in ("lists", "archives"):
            Path(scratch, name, "partial").mkdir(parents=True)
        apt = ["apt-get", "-qq", "-oDebug::NoLocking=1", f"-oDir::Cache={scratch}"]
        apt.append(f"-oDir::State::Lists={scratch}/lists")
        subprocess.run([*apt, "update"], check=True)
        only_fetch = "--download-only", "--reinstall", "--no-install-recommends"
        subprocess.run([*apt, "install", *only_fetch, package], check=True)
        for archive in Path(scratch, "archives").glob("*.deb"):
            subprocess.run(["dpkg-deb", "--extract", archive, folder], check=True)
