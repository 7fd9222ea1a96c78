"""The options of commands that select rows, to list or to change them."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Annotated
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import typer

AsCsv = Annotated[bool, typer.Option("--csv", help="Print every row and field, for Excel.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would happen; change nothing.")]

_AGE = re.compile(r"(\d{1,5})([smhd])")
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days"}


def time_option(
    option: str, text: str | None, zone: tzinfo = UTC, *, is_ahead: bool = False
) -> datetime | None:
    """An ISO time, in `zone` unless it has an offset; or a span such as `2h`, ago or ahead."""
    if text is None:
        return None
    if age := _AGE.fullmatch(text):
        span = timedelta(**{_UNITS[age[2]]: int(age[1])})
        return datetime.now(UTC) + (span if is_ahead else -span)
    try:
        parsed = datetime.fromisoformat(text)
        return parsed.replace(tzinfo=parsed.tzinfo or zone).astimezone(UTC)
    except (ValueError, OverflowError):
        span_name = "a span from now" if is_ahead else "an age"
        raise typer.BadParameter(
            f"expected a time such as 2026-12-25T09:30, or {span_name} such as 2h",
            param_hint=option,
        ) from None


def zone_option(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise typer.BadParameter(
            "expected a time zone such as Europe/Moscow", param_hint="--timezone"
        ) from None
