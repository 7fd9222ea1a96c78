"""Which faults strike, and when. The same seed always gives the same schedule."""

from collections.abc import Collection
from enum import StrEnum
from itertools import cycle, islice
from random import Random
from typing import NamedTuple


class Kind(StrEnum):
    KILL_SHARD = "kill-shard"
    KILL_INGEST = "kill-ingest"
    KILL_RELAY = "kill-relay"
    KILL_SUPERVISOR = "kill-supervisor"
    KILL_STANDBY_INGEST = "kill-standby-ingest"
    KILL_STANDBY_RELAY = "kill-standby-relay"
    KILL_DEAL_SHARD = "kill-deal-shard"
    KILL_DEAL_INGEST = "kill-deal-ingest"
    FREEZE_SHARD = "freeze-shard"
    FREEZE_INGEST = "freeze-ingest"
    FREEZE_RELAY = "freeze-relay"
    CUT_BEFORE_COMMIT = "cut-before-commit"
    CUT_AFTER_COMMIT = "cut-after-commit"
    SILENCE_AFTER_COMMIT = "silence-after-commit"
    SILENCE_POSTGRES = "silence-postgres"
    CRASH_POSTGRES = "crash-postgres"
    PROMOTE_REPLICA = "promote-replica"
    RESTORE_BACKUP = "restore-backup"
    FULL_DISK = "full-disk"
    READ_ONLY = "read-only"
    KILL_LEADER = "kill-leader"
    ROLL_BROKERS = "roll-brokers"
    CRASH_BROKER = "crash-broker"
    NEW_PARTITIONS = "new-partitions"
    REBALANCE = "rebalance"
    RACE_EDITS = "race-edits"
    KILL_SERVICE = "kill-service"
    RESIZE = "resize"
    UPGRADE = "upgrade"
    KILL_FIRST_COPY = "kill-first-copy"


FAULTS = 200
MIN_FAULTS = 50
SECONDS_PER_FAULT = 0.7

_RESTARTS = Kind.KILL_SERVICE, Kind.RESIZE, Kind.UPGRADE, Kind.KILL_FIRST_COPY
_OF_ALL_BROKERS = Kind.ROLL_BROKERS, Kind.CRASH_BROKER, Kind.ROLL_BROKERS
_COUNTED = {
    Kind.RACE_EDITS: 1,
    Kind.CRASH_POSTGRES: 3,
    Kind.PROMOTE_REPLICA: 4,
    Kind.RESTORE_BACKUP: 2,
    Kind.FULL_DISK: 2,
    Kind.READ_ONLY: 4,
    Kind.KILL_LEADER: 3,
    Kind.NEW_PARTITIONS: 2,
}
_BRIEF = [
    *(kind for kind in Kind if kind not in (*_RESTARTS, *_OF_ALL_BROKERS, *_COUNTED)),
    # Twice as often: these leave a result in doubt, and cost no restart.
    *(Kind.FREEZE_SHARD, Kind.FREEZE_INGEST, Kind.FREEZE_RELAY),
    *(Kind.CUT_BEFORE_COMMIT, Kind.CUT_AFTER_COMMIT),
]


class Strike(NamedTuple):
    at_s: float
    kind: Kind


def draw(seed: int, faults: int = FAULTS, possible: Collection[Kind] = tuple(Kind)) -> list[Strike]:
    """The faults that take long come a fixed number of times, and the brief ones fill the rest."""
    random = Random(seed)
    kinds = [each[seed % len(each)] for each in (_RESTARTS, _OF_ALL_BROKERS)]
    kinds += [kind for kind, times in _COUNTED.items() if kind in possible for _ in range(times)]
    brief = list(islice(cycle(random.sample(_BRIEF, len(_BRIEF))), faults - len(kinds)))
    window_s = faults * SECONDS_PER_FAULT
    # The long ones begin early enough to end among the others.
    strikes = [Strike(round(random.uniform(1, 0.7 * window_s), 1), kind) for kind in kinds]
    return sorted(strikes + [Strike(round(random.uniform(1, window_s), 1), kind) for kind in brief])
