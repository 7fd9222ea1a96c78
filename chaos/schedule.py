"""Which faults strike, and when. The same seed always gives the same schedule."""

from enum import StrEnum
from random import Random
from typing import NamedTuple


class Kind(StrEnum):
    KILL_SHARD = "kill-shard"
    KILL_INGEST = "kill-ingest"
    KILL_RELAY = "kill-relay"
    KILL_SUPERVISOR = "kill-supervisor"
    KILL_STANDBY_INGEST = "kill-standby-ingest"
    KILL_STANDBY_RELAY = "kill-standby-relay"
    FREEZE_SHARD = "freeze-shard"
    FREEZE_INGEST = "freeze-ingest"
    FREEZE_RELAY = "freeze-relay"
    CUT_BEFORE_COMMIT = "cut-before-commit"
    CUT_AFTER_COMMIT = "cut-after-commit"
    SILENCE_AFTER_COMMIT = "silence-after-commit"
    SILENCE_POSTGRES = "silence-postgres"
    CRASH_POSTGRES = "crash-postgres"
    CRASH_BROKER = "crash-broker"
    REBALANCE = "rebalance"
    RACE_EDITS = "race-edits"
    KILL_SERVICE = "kill-service"
    RESIZE = "resize"
    UPGRADE = "upgrade"
    KILL_FIRST_COPY = "kill-first-copy"


RESTARTS = (Kind.KILL_SERVICE, Kind.RESIZE, Kind.UPGRADE, Kind.KILL_FIRST_COPY)
FAULTS = 12
WINDOW_S = 16.0


class Strike(NamedTuple):
    at_s: float
    kind: Kind


def draw(seed: int) -> list[Strike]:
    """One restart, since each takes about half the window, one race of edits, and ten others."""
    random = Random(seed)
    always = [RESTARTS[seed % len(RESTARTS)], Kind.RACE_EDITS]
    others = [kind for kind in Kind if kind not in (*RESTARTS, *always)]
    kinds = always + random.sample(others, FAULTS - len(always))
    return sorted(Strike(round(random.uniform(1, WINDOW_S), 1), kind) for kind in kinds)
