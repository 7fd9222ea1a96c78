"""What a project remembers of how to read its developer's own list."""

from domain.objects.kind import Kind
from domain.state import Status
from domain.wire.envelope import Wire


class ListMapping(Wire):
    columns: dict[str, str] = {}  # noqa: RUF012
    """A column's name, or `ignore`, by the list's heading."""
    statuses: dict[str, Status] = {}  # noqa: RUF012
    kinds: dict[str, Kind] = {}  # noqa: RUF012
    timezone: str | None = None
    blank_status: Status | None = None
    """That of a new object whose row has none."""
