"""The releases: the last one's code, and the data and answers that `record.py` took from each."""

import json
import subprocess
import tarfile
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from uuid import UUID

import pytest

VERSIONS = "0.1", "0.2", "0.3"
COMMIT, SCHEMA = "b7c61a0", 17
"""Of the last version."""
CONSUMERS = "chessboard", "notifications", "messenger"
HERE = Path(__file__).parent


def _ids(kind, count):
    return [UUID(f"{kind}000000-0000-4000-8000-{n:012}") for n in range(1, count + 1)]


FLATS = _ids("f1", 12)
(
    FREE,
    RESERVED,
    BOOKED,
    SOLD,
    HIDDEN,
    RELISTED,
    RELEASED_EARLY,
    MISMATCHED,
    AWAITING_RELEASE,
    CONTESTED,
    LATE_IMPORT,
    NEVER_FOUND,
) = FLATS
# From 0.2 on.
ANNEX_FLATS = _ids("f2", 16)
(
    SOLD_WHILE_HIDDEN,
    SOLD_AND_UNHIDDEN,
    BOOKED_AND_UNHIDDEN,
    RELEASED_OVER_A_LETTER,
    WHEN_FREE,
    WHEN_FREE_AND_SWEPT,
    SWEPT,
    ARCHIVED,
    MOVED,
    SNAPSHOT_BOOKED,
    SNAPSHOT_FREE,
    SOLD_ELSEWHERE,
    TERMINATED,
    SOLD_TWICE,
    WRITTEN_FROM_OUTSIDE,
    REFUSED_BY_KAFKA,
) = ANNEX_FLATS
WRONGLY_FREE = SOLD_AND_UNHIDDEN, BOOKED_AND_UNHIDDEN, RELEASED_OVER_A_LETTER
"""In 0.2 only."""
# From 0.3 on.
TOWER_FLATS = _ids("f3", 18)
(
    HIDDEN_BY_A_PERSON,
    SELLERS_HOLD,
    WITHDRAWN,
    UNLISTED,
    LISTED_AS_SOLD,
    HIDDEN_AND_WITHDRAWN,
    HELD_AND_WITHDRAWN,
    REPRICED,
    INVALID_HOLD,
    INVALID_SALE_OF_A_HOLD,
    INVALID_BUT_STALE,
    INVALID_RELEASE,
    INVALID_AND_DISCARDED,
    SET_ASIDE_HOLD,
    SET_ASIDE_CONFIRMATION,
    SET_ASIDE_RELEASE,
    HIDDEN_FROM_OUTSIDE,
    HIDDEN_FROM_OUTSIDE_WHILE_DOWN,
) = TOWER_FLATS
WING_FLATS = HIDDEN_WITH_ITS_PROJECT, SELLERS_HOLD_IN_A_HIDDEN_PROJECT = _ids("f4", 2)
INSERTED_FROM_OUTSIDE, INVALID_AND_UNKNOWN, SET_ASIDE_AND_UNKNOWN = _ids("f5", 3)
ANNEX, NEW_TENANT, TOWER, WING = _ids("b0", 4)
FIRST_BUYER, NEXT_BUYER, ENGAGED_DEAL, DEAL_WITHOUT_MEMBERS = _ids("de", 4)
INVESTOR, MANAGER = _ids("a0", 2)


def recording(version, name):
    return HERE / "recorded" / version / name


def recorded(version, name):
    return json.loads(recording(version, f"{name}.json").read_text(encoding="utf-8"))


def key_paths(answer, path=""):
    if isinstance(answer, list):
        return {found for each in answer for found in key_paths(each, path)}
    if isinstance(answer, dict):
        nested = (key_paths(value, f"{path}{key}.") for key, value in answer.items())
        return {path + key for key in answer}.union(*nested)
    return set()


def is_in_history():
    command = ["git", "-C", HERE, "cat-file", "-e", COMMIT]
    try:
        return subprocess.run(command, capture_output=True).returncode == 0
    except FileNotFoundError:
        return False


@contextmanager
def released_code(folder):
    """Python processes started in the block, Ray's workers included, run the release."""
    command = ["git", "-C", HERE.parents[1], "archive", COMMIT]
    archive = subprocess.run(command, capture_output=True, check=True).stdout
    with tarfile.open(fileobj=BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("PYTHONPATH", str(folder))
        yield
