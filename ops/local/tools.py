"""Programs from this machine or, where it lacks them, from conda-forge."""

import asyncio
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs
from filelock import FileLock
from rich.progress import Progress

from infra.errors import UserError
from ops.terminal.output import progress_bar, say

# Root's cache is the system's: Postgres then runs as another user, who cannot enter root's home.
CACHE = platformdirs.user_cache_path("pin-chessboard", use_site_for_root=True)
CHANNEL = "conda-forge"

_OLDEST_JAVA = 17


def find_program(name: str, package: str) -> Path:
    """The program `name` from PATH, or else from the conda-forge `package`."""
    found = shutil.which(name) or shutil.which(name, path=conda_forge(package))
    if not found:
        raise UserError(f"conda-forge's {package} has no {name}. Install it and put it on PATH.")
    return Path(found)


def java_home() -> Path:
    """The home of a Java that is new enough for Kafka."""
    if found := shutil.which("java"):
        # Asked, not guessed from the path: `java` is often a shim.
        command = [found, "-XshowSettings:properties", "-version"]
        report = subprocess.run(command, capture_output=True, text=True).stderr
        properties = dict(re.findall(r"(\S+) = (.*)", report))
        if float(properties.get("java.specification.version", 0)) >= _OLDEST_JAVA:
            return Path(properties["java.home"])
    return conda_forge("openjdk=21").parent / "lib" / "jvm"


def conda_forge(package: str) -> Path:
    """Install a package, such as `postgresql=17`, into the cache once. Returns its bin folder."""
    prefix = CACHE / re.sub(r"[^\w.]+", "-", package)
    with cached(prefix, f"{package} from conda-forge") as progress:
        if progress:
            asyncio.run(_install(package, prefix, progress))
    return prefix / "bin"


def is_complete(folder: Path) -> bool:
    return (folder / ".complete").exists()


@contextmanager
def cached(folder: Path, title: str) -> Iterator[Progress | None]:
    """Yields None if `folder` is complete. If not, yields a display while the caller fills it."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if is_complete(folder):
            yield None
            return
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        say(f"Downloading {title} into {folder} (first run only)")
        with progress_bar() as progress:
            progress.add_task("Downloading", total=None)
            yield progress
        (folder / ".complete").touch()


async def _install(package: str, prefix: Path, progress: Progress) -> None:
    # Imported here because it is slow to load and most runs download nothing.
    import rattler
    from rattler import exceptions

    class Reporter(rattler.InstallerReporter):
        installed = 0

        def on_link_complete(self, index: int) -> None:
            self.installed += 1
            text = f"{self.installed} of {len(records)} packages"
            progress.update(progress.task_ids[0], description=text)

    try:
        records = await rattler.solve(
            [CHANNEL],
            [package],
            gateway=rattler.Gateway(cache_dir=CACHE / "conda-index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        reporter = Reporter()  # type: ignore[abstract]  # Each callback is optional.
        await rattler.install(records, prefix, CACHE / "conda-packages", reporter=reporter)
    except (
        exceptions.GatewayError,
        exceptions.InstallerError,
        exceptions.IoError,
        exceptions.SolverError,
    ) as error:
        raise UserError(
            f"Could not download {package} from conda-forge. Check the network and the free disk "
            f"space and try again, or install it yourself and put it on PATH.\n  {error}"
        ) from error
