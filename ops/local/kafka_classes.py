"""An archive of the broker's parsed classes, which halves the work of its start.

Making it takes longer than one start saves, so only those who start many brokers ask for it.
"""

import tempfile
from pathlib import Path

from ops.local import tools
from ops.local.kafka_jars import KAFKA_VERSION, fetch_jars
from ops.local.processes import Command, run_step

_LOADED = "classes.list"


def class_options(java_home: Path) -> list[str]:
    """Java uses the archive. While there is none, it lists in its folder what to put in one."""
    if (archive := _archive(java_home)).exists():
        return [f"-XX:SharedArchiveFile={archive}"]
    return [f"-XX:DumpLoadedClassList={_LOADED}"]


def archive_classes(broker_directory: Path) -> None:
    """Make the archive, if it is missing, from what a started broker has loaded."""
    java_home, loaded = tools.java_home(), broker_directory / _LOADED
    if not loaded.exists() or (archive := _archive(java_home)).exists():
        return
    with tempfile.TemporaryDirectory(dir=archive.parent) as scratch:
        # The broker may be in the middle of a line.
        Path(scratch, _LOADED).write_bytes(loaded.read_bytes().rpartition(b"\n")[0] + b"\n")
        dump: Command = [
            *(java_home / "bin/java", "-Xshare:dump", "-XX:+UseSerialGC", "-Xmx512m"),
            *(f"-XX:SharedClassListFile={_LOADED}", "-XX:SharedArchiveFile=draft"),
            *("-cp", fetch_jars(java_home) / "*"),
        ]
        run_step(dump, "Could not archive Kafka's classes.", cwd=scratch)
        Path(scratch, "draft").replace(archive)


def _archive(java_home: Path) -> Path:
    """Java ignores an archive of another Java or of other jars, so the name changes with them."""
    parts = java_home / "lib/modules", fetch_jars(java_home)
    stamp = "-".join(f"{int(each.stat().st_mtime):x}" for each in parts)
    return tools.CACHE / f"kafka-{KAFKA_VERSION}-{stamp}.jsa"
