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


def time_option(option: str, text: str | None, zone: tzinfo = UTC) -> datetime | None:
    """An ISO time, in `zone` unless it has an offset, or an age such as `2h`."""
    if text is None:
        return None
    if age := _AGE.fullmatch(text):
        return datetime.now(UTC) - timedelta(**{_UNITS[age[2]]: int(age[1])})
    try:
        parsed = datetime.fromisoformat(text)
        return parsed.replace(tzinfo=parsed.tzinfo or zone).astimezone(UTC)
    except (ValueError, OverflowError):
        raise typer.BadParameter(
            "expected a time such as 2026-12-25T09:30, or an age such as 2h", param_hint=option
        ) from None


def zone_option(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise typer.BadParameter(
            "expected a time zone such as Europe/Moscow", param_hint="--timezone"
        ) from None
