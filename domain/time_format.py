"""Reading times by a `strptime` pattern. `strptime` itself costs more than a whole event."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from operator import itemgetter

_DATE, _CLOCK = "%Y-%m-%d", "%H:%M:%S"
_DIGITS = {
    _DATE: r"\d\d\d\d-\d\d-\d\d",
    _CLOCK: r"\d\d:\d\d:\d\d",
    "%Y": r"\d\d\d\d",
    **dict.fromkeys(("%m", "%d", "%H", "%M", "%S"), r"\d\d"),
    "%f": r"\d{1,9}",
    "%z": r"Z|[+-]\d\d:?\d\d",
}


def time_parser(pattern: str) -> Callable[[str], datetime]:
    """The parser raises `ValueError`. A pattern that ends in a plain Z gives times in UTC."""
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
