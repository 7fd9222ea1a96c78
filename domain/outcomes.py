"""The words for what became of an event. Logs, history and dead letters all use them."""

from enum import StrEnum


class Outcome(StrEnum):
    APPLIED = "applied"
    IMPLIED = "implied"
    """The release that a move needs where the specification has no direct one. A step follows."""
    TIMER_EXTENDED = "timer-extended"
    SKIPPED_DUPLICATE = "skipped-duplicate"
    SKIPPED_REPEAT = "skipped-repeat"
    SKIPPED_NO_HOLD = "skipped-no-hold"
    SKIPPED_STALE = "skipped-stale"
    SKIPPED_SOLD = "skipped-sold"
    WAITING = "waiting"
    DEAD_LETTERED = "dead-lettered"


APPLIED, WAITING = Outcome.APPLIED, Outcome.WAITING


class ErrorCode(StrEnum):
    INVALID = "CHESSBOARD_CRM_EVENT_INVALID"
    UNPROCESSABLE = "CHESSBOARD_CRM_EVENT_UNPROCESSABLE"
    SET_ASIDE = "CHESSBOARD_CRM_EVENT_SET_ASIDE"
    DOUBTED = "CHESSBOARD_PROPERTY_OBJECT_DOUBTED"
    NOT_FOUND = "CHESSBOARD_PROPERTY_OBJECT_NOT_FOUND"
    TENANT_MISMATCH = "CHESSBOARD_PROPERTY_OBJECT_TENANT_MISMATCH"
    HOLD_MISMATCH = "CHESSBOARD_PROPERTY_OBJECT_HOLD_MISMATCH"
    INVALID_STATUS_TRANSITION = "CHESSBOARD_PROPERTY_OBJECT_INVALID_STATUS_TRANSITION"
    VERSION_CONFLICT = "CHESSBOARD_PROPERTY_OBJECT_VERSION_CONFLICT"
    DEAL_NOT_FOUND = "CHESSBOARD_DEAL_NOT_FOUND"
    DEAL_TENANT_MISMATCH = "CHESSBOARD_DEAL_TENANT_MISMATCH"


class Caution(StrEnum):
    """A warning: something was odd about an event, which was handled all the same."""

    OUT_OF_ORDER = "out-of-order"
    PHASE_MISMATCH = "phase-mismatch"
    CONTRACT_VERSION = "contract-version"
    UNREADABLE_FIELD = "unreadable-field"
    LATE_ON_SOLD = "late-on-sold"
    RELEASE_ON_HIDDEN = "release-on-hidden"
    UNKNOWN_ENUM = "unknown-enum"
    CLOCK_AHEAD = "clock-ahead"
    SALE_TERMINATED = "sale-terminated"
    SECOND_SALE = "second-sale"
    LIST_DISAGREES = "list-disagrees"
    REUSED_MESSAGE_ID = "reused-message-id"
