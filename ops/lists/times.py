"""Times as exports and spreadsheets write them. One that could mean two moments is refused."""

import re
from datetime import UTC, datetime, timedelta, tzinfo

from infra.clock import utc_now
from infra.errors import UserError
from ops.lists.cells import BadCellError, quoted

_EARLIEST, _LATEST = datetime(1971, 1, 1, tzinfo=UTC), datetime(9999, 1, 1, tzinfo=UTC)
_TIME = re.compile(
    r"(?P<date>[0-9]{1,4}(?P<mark>[-./])[0-9]{1,2}(?P=mark)[0-9]{1,4})"
    r"(?:(?:T|,?\s+)(?P<hour>[0-9]{1,2})(?P<rest>:[0-9:.,]+)\s*(?P<offset>Z|UTC|[+-][0-9:]+)?)?",
    re.IGNORECASE,
)
_MONTHS = (
    "янв фев мар апр мая июн июл авг сен окт ноя дек "
    "jan feb mar apr may jun jul aug sep oct nov dec"
)
_IN_WORDS = re.compile(r"^([0-9]{1,2})[- ]([^\W\d]{3})[^\W\d]*\.?[- ](?=[0-9]{4})")
_YEAR_MARK = re.compile(r"(?<=[0-9]{4}) ?г(?:ода|\.)?")
_EXCEL_DAYS = re.compile(r"[3-6][0-9]{4}(?:[.,][0-9]{1,15})?")
"""From 1982 to 2091. Another number is no date that a list would hold."""
_EXCEL_DAY_ZERO = datetime.fromisoformat("1899-12-30")
_EXAMPLES = "write it as 25.12.2026 14:30 or 2026-12-25T14:30:00+03:00"


class NoZoneError(BadCellError):
    pass


def moment(text: str, zone: tzinfo | None, *, day_will_do: bool = False) -> datetime:
    """`zone` is for a time with no offset. With `day_will_do`, a date alone means its start.

    With no zone it means noon in UTC, which falls on that day in nearly every zone.
    """
    spelled = _from_excel(text) if _EXCEL_DAYS.fullmatch(text) else _IN_WORDS.sub(_in_digits, text)
    match = _TIME.fullmatch(_YEAR_MARK.sub("", spelled))
    if not match:
        raise BadCellError(f"{quoted(text)} is not a date and a time; {_EXAMPLES}")
    date = _iso_date(text, match["date"].split(match["mark"]), match["mark"])
    if not match["hour"] and not day_will_do:
        raise BadCellError(f"{quoted(text)} is ambiguous, as it has no time of day; {_EXAMPLES}")
    if not match["hour"] and zone is None:
        return moment(f"{date}T12:00", UTC)
    offset = (match["offset"] or "").upper().replace("UTC", "Z")
    try:
        value = datetime.fromisoformat(
            f"{date}T{match['hour'] or 0:0>2}{match['rest'] or ':00'}{offset}"
        )
    except ValueError:
        raise BadCellError(f"{quoted(text)} is not in the calendar; {_EXAMPLES}") from None
    if not value.tzinfo:
        value = _in_zone(text, value, zone)
    # Our own lists give UTC, and have whatever the CRM has sent.
    is_as_sent = offset in ("Z", "+00:00") and value.year > 1
    if not is_as_sent and not _EARLIEST <= value < _LATEST:
        raise BadCellError(f"{quoted(text)} is a placeholder, not a real time")
    return value.astimezone(UTC)


def is_same_time(here: datetime | None, there: datetime | None) -> bool:
    """As far as the file tells: exports cut or round a time to the second or the minute."""
    if here is None or there is None:
        return True
    return abs(here - there) < timedelta(seconds=1 if there.second or there.microsecond else 60)


def require_past(as_of: datetime, name: str = "The time") -> None:
    """Until a time in the future, every event would be skipped."""
    if as_of > utc_now():
        raise UserError(
            f"{name} {as_of.isoformat()} is in the future. Give the time at which the export "
            "began, and check its offset."
        )


def _from_excel(text: str) -> str:
    """A cell that has lost its format shows a count of days, whose fraction is the time."""
    days = float(text.replace(",", "."))
    value = _EXCEL_DAY_ZERO + timedelta(seconds=round(days * 86_400))
    return str(value.date() if days.is_integer() else value)


def _in_digits(match: re.Match[str]) -> str:
    """`14 марта ` as `14.3.`."""
    place = _MONTHS.find(match[2].lower())
    return match[0] if place < 0 else f"{match[1]}.{place // 4 % 12 + 1}."


def _iso_date(text: str, parts: list[str], mark: str) -> str:
    if len(parts[0]) == 4:
        year, month, day = parts
    elif len(parts[2]) == 4:
        day, month, year = parts
        # With dots the day always comes first. Otherwise that depends on the country.
        if mark != "." and int(day) != int(month):
            if max(int(day), int(month)) <= 12:
                cause = "either the day or the month may come first"
                raise BadCellError(f"{quoted(text)} is ambiguous, as {cause}; {_EXAMPLES}")
            month, day = sorted((day, month), key=int)
    else:
        raise BadCellError(f"{quoted(text)} is ambiguous, as its year is cut short; {_EXAMPLES}")
    return f"{year}-{month:0>2}-{day:0>2}"


def _in_zone(text: str, value: datetime, zone: tzinfo | None) -> datetime:
    if zone is None:
        raise NoZoneError(f"{quoted(text)} has no offset; add one, such as +03:00")
    value = value.replace(tzinfo=zone)
    if value.utcoffset() != value.replace(fold=1).utcoffset():
        raise BadCellError(
            f"{quoted(text)} is ambiguous, as the clocks changed then in {zone}; add its offset"
        )
    return value
