"""The released commit: its code, and the data and answers that `record.py` took from it."""

import json
import subprocess
import tarfile
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from uuid import UUID

import pytest

COMMIT = "86ee421"
CONSUMERS = "chessboard", "notifications", "messenger"
HERE = Path(__file__).parent
DUMP = HERE / "recorded/database.sql"
ANSWERS = HERE / "recorded/answers.json"
KEYS = HERE / "recorded/keys.json"
INTERFACE = HERE / "recorded/interface.json"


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
FIRST_BUYER, NEXT_BUYER, ENGAGED_DEAL, DEAL_WITHOUT_MEMBERS = _ids("de", 4)
INVESTOR, MANAGER = _ids("a0", 2)


def recorded(path):
    return json.loads(path.read_text(encoding="utf-8"))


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
