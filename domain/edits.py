"""What is done to an entity other than by an event, and who does it."""

from enum import StrEnum
from typing import Protocol
from uuid import UUID

MAX_CHANGES = 100
"""How many objects one file or one discard may change, unless a person allows more."""


class Action(StrEnum):
    """The history has it where an event has its type."""

    HIDE = "Hide"
    HIDE_WHEN_FREE = "HideWhenFree"
    UNHIDE = "Unhide"
    RELEASE = "Release"
    RELIST = "Relist"
    MOVE = "Move"
    MOVE_TENANT = "MoveTenant"
    ARCHIVE = "Archive"
    IMPORT = "Import"
    RENUMBER = "Renumber"
    REPRICE = "Reprice"
    DESCRIBE = "Describe"
    DOUBT = "Doubt"
    CLOSE_LETTER = "CloseLetter"
    OUTSIDE_WRITE = "OutsideWrite"
    RECONCILE = "Reconcile"
    HOLD_EXPIRY = "HoldExpiry"
    RECHECK = "Recheck"
    ROLLBACK = "Rollback"
    REPLAY = "Replay"
    DISCARD = "Discard"
    ACKNOWLEDGE = "Acknowledge"
    ERASE = "Erase"
    PAUSE = "Pause"
    RESUME = "Resume"
    PAUSE_SWEEP = "PauseSweep"
    RESUME_SWEEP = "ResumeSweep"


class Author(Protocol):
    """The person behind an edit: as named, as a user id, and as the machine knows them."""

    @property
    def name(self) -> str: ...
    @property
    def user_id(self) -> UUID: ...
    @property
    def login(self) -> str | None: ...
