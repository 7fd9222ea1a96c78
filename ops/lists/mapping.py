"""Mappings of a developer's headings and words: giving one, and asking a person for one."""

import shlex
from collections.abc import Callable, Iterable, Sequence
from collections.abc import Mapping as Words
from typing import TypeVar

from domain.objects.kind import Kind
from domain.objects.list_mapping import Mapping
from domain.state import Status
from domain.text import checked_text
from ops.lists import cells
from ops.lists.cells import BadCellError, quoted
from ops.lists.columns import COLUMNS, IGNORE, key_of, why_not_the_price

T = TypeVar("T")

_MOST_ASKED = 50
_OPTIONS = {
    "COLUMN": ("--map", (*COLUMNS, IGNORE)),
    "STATUS": ("--map-status", tuple(Status)),
    "KIND": ("--map-kind", tuple(Kind)),
}


def given(columns: Iterable[str], statuses: Iterable[str], kinds: Iterable[str]) -> Mapping:
    """From options such as `Подъезд=Section`. Raises `BadCellError`."""
    mapping = Mapping(
        dict(_pair(each, "COLUMN") for each in columns),
        {word: Status(name) for word, name in (_pair(each, "STATUS") for each in statuses)},
        {word: Kind(name) for word, name in (_pair(each, "KIND") for each in kinds)},
    )
    for heading, column in mapping.columns.items():
        if column == "Price" and (why := why_not_the_price(heading)):
            raise BadCellError(f"{heading!r} cannot be the price in roubles, as {why}")
    return mapping


def _pair(text: str, placeholder: str) -> tuple[str, str]:
    option, names = _OPTIONS[placeholder]
    theirs, _, ours = text.rpartition("=")
    name = next((name for name in names if key_of(name) == key_of(ours)), None)
    if not name or not theirs.strip():
        raise BadCellError(
            f"{option} {quoted(text)} is not 'TEXT={placeholder}', where {_choices(placeholder)}"
        )
    return " ".join(checked_text(theirs, f"the text of {option}").split()), name


def merged(saved: Mapping, newer: Mapping) -> Mapping:
    return Mapping(
        _over(saved.columns, newer.columns, key_of),
        _over(saved.statuses, newer.statuses, cells.word),
        _over(saved.kinds, newer.kinds, cells.word),
        newer.timezone or saved.timezone,
    )


def _over(old: Words[str, T], new: Words[str, T], key: Callable[[str], str]) -> dict[str, T]:
    return dict({key(text): (text, ours) for text, ours in (*old.items(), *new.items())}.values())


def advice(command: Sequence[str], unknown: Words[str, Iterable[str]]) -> str:
    """The command that maps the texts, which are listed by the placeholder that stands for ours."""
    asked = {name: found for name, texts in unknown.items() if (found := [*texts][:_MOST_ASKED])}
    if not asked or not command:
        return ""
    words = list(command)
    for placeholder, texts in asked.items():
        for text in texts:
            words += _OPTIONS[placeholder][0], f"{' '.join(text.split())[:200]}={placeholder}"
    return (
        f"Say once what these mean, and the project will remember it:\n  {shlex.join(words)}\n"
        + "\n".join(f"{_choices(placeholder)}." for placeholder in asked)
    )


def _choices(placeholder: str) -> str:
    return f"{placeholder} is one of {', '.join(_OPTIONS[placeholder][1])}"
