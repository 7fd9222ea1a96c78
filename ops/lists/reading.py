"""What a person tells us about a file."""

from collections.abc import Sequence
from datetime import datetime, tzinfo
from typing import NamedTuple
from uuid import UUID

from domain.objects.list_mapping import ListMapping


class Reading(NamedTuple):
    as_of: datetime | None = None
    encoding: str | None = None
    timezone: tzinfo | None = None
    tenant_id: UUID | None = None
    project_id: UUID | None = None
    mapping: ListMapping = ListMapping()
    command: Sequence[str] = ()
    """The words of the import command. Only it takes rows with no id, and is told its options."""
    is_export: bool = False
    """To reconcile with: it needs a status in each row, and its labels and details are not read."""
    is_partial: bool = False
    """A faulty row is set aside, and refuses no other."""
    from_inventory: bool = False
    """`as_of` only dates the rows, and does not make them the CRM's snapshot."""
    building: str | None = None
    is_remeasured: bool = False
    """Most flats may change floor or area, which otherwise marks another building's list."""
    is_request: bool = False
    """The rows came over HTTP, so a fault names a query parameter and never an option."""

    @property
    def is_command(self) -> bool:
        return bool(self.command)

    @property
    def is_snapshot(self) -> bool:
        return bool(self.as_of) and not self.from_inventory
