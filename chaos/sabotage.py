"""Broken copies of the service, which the checker must catch. The product has no such switch."""

import shutil
import tomllib
from pathlib import Path
from typing import NamedTuple

from chaos.rig import SOURCE
from chaos.schedule import Kind, Strike
from infra.errors import UserError
from ops.loadtest.problems import Fault


class Sabotage(NamedTuple):
    name: str
    file: str
    right: str
    wrong: str
    schedule: tuple[Strike, ...]
    symptom: Fault


SABOTAGES = (
    Sabotage(
        "early-position",
        "ingest/reader.py",
        "record(self._router.checkpoints.safe)\n            # A partition",
        "record(self._fetched_to)\n            # A partition",
        (Strike(1, Kind.SILENCE_AFTER_COMMIT), Strike(3, Kind.KILL_INGEST)),
        Fault.NO_RESULT,
    ),
    Sabotage(
        "rolled-back-position",
        "ingest/resume.py",
        "Resume(position, position,",
        "Resume(max(position, group.offset), position,",
        (Strike(1, Kind.PROMOTE_REPLICA),),
        Fault.NO_RESULT,
    ),
    Sabotage(
        "no-version-check",
        "persistence/objects/objects.py",
        "and (objects.version, objects.revision) = (new.version, new.revision)",
        "",
        (Strike(1, Kind.FREEZE_SHARD),),
        Fault.BROKEN_CHAIN,
    ),
)


def broken_copy(sabotage: Sabotage, folder: Path) -> Path:
    project = tomllib.loads((SOURCE / "pyproject.toml").read_text())
    for package in project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]:
        shutil.copytree(SOURCE / package, folder / package)
    path = folder / sabotage.file
    text = path.read_text()
    if text.count(sabotage.right) != 1:
        raise UserError(
            f"{sabotage.file} no longer has {sabotage.right!r} exactly once. "
            f"Bring {sabotage.name} in chaos/sabotage.py up to date."
        )
    path.write_text(text.replace(sabotage.right, sabotage.wrong))
    return folder
