"""A mapping of a developer's headings and words, as a person gives it."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from domain.objects.kind import Kind
from domain.objects.list_mapping import ListMapping
from domain.state import Status
from domain.text import checked_text
from ops.lists.amounts import why_not_the_price
from ops.lists.cells import BadCellError, quoted, word
from ops.lists.columns import COLUMNS, IGNORE, key_of

T = TypeVar("T")


class Option(NamedTuple):
    name: str
    meanings: tuple[str, ...]


OPTIONS = {
    "COLUMN": Option("--map", (*COLUMNS, IGNORE)),
    "STATUS": Option("--map-status", tuple(Status)),
    "KIND": Option("--map-kind", tuple(Kind)),
}
"""By the placeholder that stands for our side of a pair."""


def given(columns: Iterable[str], statuses: Iterable[str], kinds: Iterable[str]) -> ListMapping:
    """From options such as `Подъезд=Section`. Raises `BadCellError`."""
    mapping = ListMapping(
        dict(_pair(each, "COLUMN") for each in columns),
        {text: Status(name) for text, name in (_pair(each, "STATUS") for each in statuses)},
        {text: Kind(name) for text, name in (_pair(each, "KIND") for each in kinds)},
    )
    for heading, column in mapping.columns.items():
        if column == "Price" and (why := why_not_the_price(heading)):
            raise BadCellError(f"{heading!r} cannot be the price in roubles, as {why}")
    return mapping


def merged(saved: ListMapping, newer: ListMapping) -> ListMapping:
    return ListMapping(
        _over(saved.columns, newer.columns, key_of),
        _over(saved.statuses, newer.statuses, word),
        _over(saved.kinds, newer.kinds, word),
        newer.timezone or saved.timezone,
        newer.blank_status or saved.blank_status,
    )


def choices(placeholder: str) -> str:
    return f"{placeholder} is one of {', '.join(OPTIONS[placeholder].meanings)}"


def _pair(text: str, placeholder: str) -> tuple[str, str]:
    option, meanings = OPTIONS[placeholder]
    theirs, _, ours = text.rpartition("=")
    meaning = next((each for each in meanings if key_of(each) == key_of(ours)), None)
    if not meaning or not theirs.strip():
        raise BadCellError(
            f"{option} {quoted(text)} is not 'TEXT={placeholder}', where {choices(placeholder)}"
        )
    return " ".join(checked_text(theirs, f"the text of {option}").split()), meaning


def _over(old: dict[str, T], new: dict[str, T], key: Callable[[str], str]) -> dict[str, T]:
    return dict({key(text): (text, ours) for text, ours in (*old.items(), *new.items())}.values())
