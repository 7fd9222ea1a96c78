"""One thing that needs a person."""

from uuid import UUID

from domain.wire.envelope import Wire

DOCTOR = "chessboard doctor"
RECONCILE = "chessboard objects reconcile FILE --as-of TIME"
DEPENDENCY = "A dependency is down"
PERSON = "Something needs a person"


class Item(Wire):
    kind: str
    text: str
    command: str
    """It runs as printed, but for FILE and TIME: a file of the reader's, and when it was made."""
    runbook: str
    """A heading of docs/runbooks.md."""
    otherwise: str | None = None
    """The command for the other case, where the text offers a choice."""
    property_object_id: UUID | None = None


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
