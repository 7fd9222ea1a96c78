"""Reading times by a `strptime` pattern. `strptime` itself costs more than a whole event."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from operator import itemgetter

_DIRECTIVES = {
    "%Y": r"(\d\d\d\d)",
    **dict.fromkeys(("%m", "%d", "%H", "%M", "%S"), r"(\d\d)"),
    "%f": r"(\d{1,9})",
    "%z": r"(Z|[+-]\d\d:?\d\d)",
}
_ISO = "%Y-%m-%dT%H:%M:%S"


def time_parser(pattern: str) -> Callable[[str], datetime]:
    """The parser raises `ValueError`. A pattern that ends in a plain Z gives times in UTC."""
    is_utc = pattern.endswith("Z") and "%z" not in pattern

    def by_strptime(text: str) -> datetime:
        time = datetime.strptime(text, pattern)  # noqa: DTZ007
        return time.replace(tzinfo=UTC) if is_utc else time

    used = re.findall("%.", pattern)
    if not set(re.findall("%.", _ISO)) <= set(used) <= set(_DIRECTIVES):
        return by_strptime
    digits = re.compile(
        re.sub("%.", lambda found: _DIRECTIVES[found[0]], re.escape(pattern)), re.ASCII
    )
    iso = _ISO + ".%f" * ("%f" in used) + "%z" * ("%z" in used) + "Z" * is_utc
    groups = itemgetter(*[used.index(directive) for directive in re.findall("%.", iso)])
    template = re.sub("%.", "%s", iso)

    def by_rewriting_as_iso(text: str) -> datetime:
        found = digits.fullmatch(text)
        if found is None:
            return by_strptime(text)
        return datetime.fromisoformat(template % groups(found.groups()))

    return by_rewriting_as_iso
