"""A change of an object, as the log of changes keeps it for readers."""

from enum import StrEnum
from uuid import UUID

from msgspec import Struct

from domain.state import Status


class ChangeKind(StrEnum):
    CREATED = "Created"
    STATUS = "Status"
    TIMER = "Timer"
    DETAILS = "Details"
    MOVED = "Moved"
    ARCHIVED = "Archived"


class Change(Struct, array_like=True, frozen=True, omit_defaults=True, gc=False):
    """It is stored by position, so a new field goes last. The owners are those just after it."""

    kind: ChangeKind
    object_id: UUID
    tenant_id: UUID
    project_id: UUID

    from_status: Status | None = None
    """The status that it had at that moment."""

    # Of a change of status.
    to_status: Status | None = None
    sequence: int | None = None

    # Of a move.
    former_tenant_id: UUID | None = None
    former_project_id: UUID | None = None
