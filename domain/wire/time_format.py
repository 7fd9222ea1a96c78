"""Reading times that are not plain ISO 8601: epoch numbers, and `strptime` patterns."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from operator import itemgetter

import msgspec

_DATE, _CLOCK = "%Y-%m-%d", "%H:%M:%S"
_DIGITS = {
    _DATE: r"\d\d\d\d-\d\d-\d\d",
    _CLOCK: r"\d\d:\d\d:\d\d",
    "%Y": r"\d\d\d\d",
    **dict.fromkeys(("%m", "%d", "%H", "%M", "%S"), r"\d\d"),
    "%f": r"\d{1,9}",
    "%z": r"Z|[+-]\d\d:?\d\d",
}
_ISO = msgspec.json.Decoder(datetime).decode
_NUMBER = re.compile(r"([0-9]{9,21})(?:\.([0-9]{1,9}))?")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# The years 2000 to 2099, and the last day of 9999, which .NET writes for "never". No number is
# within these in two units.
_PLAUSIBLE_S = (range(946_684_800, 4_102_444_800), range(253_402_214_400, 253_402_300_800))


def epoch_time(text: str) -> datetime | None:
    """A plausible date in seconds, milliseconds, microseconds or nanoseconds since 1970."""
    if number := _NUMBER.fullmatch(text):
        billionths = int(number[1] + (number[2] or "").ljust(9, "0"))
        for per_microsecond in (10**3, 10**6, 10**9, 10**12):
            microseconds = billionths // per_microsecond
            if any(microseconds // 10**6 in span for span in _PLAUSIBLE_S):
                return _EPOCH + timedelta(microseconds=microseconds)
    return None


def time_parser(patterns: Sequence[str]) -> Callable[[str | float], datetime]:
    """Tries each pattern, then ISO 8601, then an epoch number. The parser raises `ValueError`."""
    parsers: list[Callable[[str], datetime]]
    parsers = [*map(_by_pattern, patterns), lambda text: _ISO(f'"{text}"')]

    def parse(given: str | float) -> datetime:
        text = str(given)
        for parser in parsers:
            try:
                return parser(text)
            except (ValueError, msgspec.DecodeError):
                continue
        if time := epoch_time(text):
            return time
        raise ValueError

    return parse


def _by_pattern(pattern: str) -> Callable[[str], datetime]:
    """One that ends in a plain Z gives UTC. `strptime` itself costs more than a whole event."""
    is_utc = pattern.endswith("Z") and "%z" not in pattern

    def by_strptime(text: str) -> datetime:
        time = datetime.strptime(text, pattern)  # noqa: DTZ007
        return time.replace(tzinfo=UTC) if is_utc else time

    # A date or a clock that is already as in ISO is taken whole.
    directive = "|".join([*(whole for whole in (_DATE, _CLOCK) if whole in pattern), "%."])
    used = re.findall(directive, pattern)
    iso = f"{_DATE}T{_CLOCK}" + ".%f" * ("%f" in used) + "%z" * ("%z" in used) + "Z" * is_utc
    if sorted(used) != sorted(wanted := re.findall(directive, iso)):
        return by_strptime
    pieces = re.split(f"({directive})", pattern)
    digits = "".join(f"({_DIGITS[each]})" if each in used else re.escape(each) for each in pieces)
    match = re.compile(digits, re.ASCII).fullmatch
    groups = itemgetter(*map(used.index, wanted))
    template = re.sub(directive, "%s", iso)

    def by_rewriting_as_iso(text: str) -> datetime:
        found = match(text)
        if found is None:
            return by_strptime(text)
        return datetime.fromisoformat(template % groups(found.groups()))

    return by_rewriting_as_iso
