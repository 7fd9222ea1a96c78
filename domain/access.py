"""What an API token may do."""

from enum import StrEnum


class Scope(StrEnum):
    """Every scope may read."""

    READ = "read"
    DEVELOPER = "developer"
    """Hides and unhides the objects of one tenant."""
    INVENTORY = "inventory"
    """Imports objects."""
