"""Turning what an operator typed into a choice of letters."""

from collections.abc import Iterable

from domain.outcomes import ErrorCode
from infra.errors import UserError
from persistence.database import Database
from persistence.views import letter_repairs
from persistence.views.letter_repairs import Stub
from persistence.views.letter_views import Filter


def codes_named(name: str) -> list[str]:
    """A full name, or its last words: `not-found` means every code that ends in `_NOT_FOUND`."""
    ending = "_" + name.upper().replace("-", "_")
    if codes := [code.value for code in ErrorCode if f"_{code}".endswith(ending)]:
        return codes
    raise ValueError(f"expected one of {', '.join(ErrorCode)}, or its last words")


async def select(database: Database, wanted: Filter) -> list[Stub]:
    """One unknown id refuses the whole choice: it may be a typo in a list that must go together."""
    async with database.connection() as connection:
        stubs = await letter_repairs.stubs(connection, wanted)
    if unknown := set(wanted.ids or ()) - {stub.id for stub in stubs}:
        raise unknown_letters(unknown)
    return stubs


def unknown_letters(ids: Iterable[int]) -> UserError:
    listed = ", ".join(map(str, sorted(ids)))
    return UserError(f"There is no dead letter {listed}. See `chessboard dlq list --all`.")
