"""Turning what an operator typed into a choice of letters."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from domain.outcomes import ErrorCode
from infra.errors import UserError
from persistence import letter_repairs
from persistence.database import Database
from persistence.letter_repairs import Stub
from persistence.letter_views import Filter

_AGE = re.compile(r"(\d{1,5})([smhd])")
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days"}


def codes_named(name: str) -> list[str]:
    """A full name, or its last words: `not-found` means every code that ends in `_NOT_FOUND`."""
    ending = "_" + name.upper().replace("-", "_")
    if codes := [code.value for code in ErrorCode if f"_{code}".endswith(ending)]:
        return codes
    raise ValueError(f"expected one of {', '.join(ErrorCode)}, or its last words")


def moment(text: str, now: datetime) -> datetime:
    """An ISO time, in UTC unless it has an offset, or an age such as `2h`."""
    if age := _AGE.fullmatch(text):
        return now - timedelta(**{_UNITS[age[2]]: int(age[1])})
    try:
        parsed = datetime.fromisoformat(text)
        return parsed.astimezone(UTC) if parsed.tzinfo else parsed.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise ValueError("expected a time such as 2026-12-25T09:30, or an age such as 2h") from None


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
