"""What an API token may do."""

from enum import StrEnum


class Scope(StrEnum):
    """Every scope may read."""

    READ = "read"
    DEVELOPER = "developer"
    """Hides and unhides the objects of one tenant."""
    INVENTORY = "inventory"
    """Imports objects. Its statuses are the inventory's word, which knows no holds."""
    CRM = "crm"
    """Sends the CRM's snapshot, to import it or to reconcile with it."""
    OPERATOR = "operator"
    """Sees what needs a person, releases holds, relists, and replays or discards dead letters."""
