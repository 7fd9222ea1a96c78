"""What people call a project or a flat: «Квартал «Ёлки», корпус 2, кв. 142»."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple, TypeVar

T = TypeVar("T")

_NUMBER = "number"
_MARKERS = {
    marker: part
    for part, markers in {
        "building": "корпус корпусе корп к дом доме д блок литер строение стр building",
        "section": "секция секции секц сек подъезд подъезде section",
        "floor": "этаж этаже эт floor",
        _NUMBER: "квартира кв помещение пом машиноместо кладовая номер flat no",
    }.items()
    for marker in markers.split()
}
_FILLERS = {"in", "on", "в", "на", "жк"}
_WORD = re.compile(r"[^\W_]+(?:[-/.][^\W_]+)*")
_MARKER_ON_DIGIT = re.compile(r"\b(кв|корп|корпус|секция|эт)\.?(?=\d)|\b([кд])\.(?=\d)")
_WORDS_IN_A_NUMBER = 3


def words(text: str | None) -> list[str]:
    """In lower case, with ё as е, and without quotes or commas."""
    folded = unicodedata.normalize("NFC", text or "").casefold().replace("ё", "е")
    return _WORD.findall(_MARKER_ON_DIGIT.sub(r"\1\2 ", folded))


def named(text: str, names: Mapping[T, str]) -> list[T]:
    """Those with exactly this name or, if there is none, with all its words in theirs."""
    wanted = _telling(text)
    known = {key: _telling(name) for key, name in names.items()}
    exact = [key for key, name in names.items() if name == text]
    same = [key for key, its in known.items() if wanted and its == wanted]
    return exact or same or [key for key, its in known.items() if wanted and {*wanted} <= {*its}]


def resembling(text: str, names: Mapping[T, str]) -> list[T]:
    """Wider than `named`: part of a word will do, and so will another ending."""
    wanted = _telling(text)
    return [
        key for key, name in names.items() if wanted and all(_is_in(each, name) for each in wanted)
    ]


class Place(NamedTuple):
    project: str | None
    building: str | None
    section: str | None
    floor: str | None


class Reading(NamedTuple):
    """One way to take a text as a flat's number and the words that say where it is."""

    number: str
    rest: list[tuple[str, str]]
    """Each other word, after the word that stood before it."""

    def fits(self, place: Place) -> bool:
        return all(_describes(before, word, place) for before, word in self.rest)


def readings(text: str) -> Iterator[Reading]:
    """The first is the whole text, since a number may hold any character."""
    yield Reading(text, [])
    pairs = list(pairwise(["", *words(text)]))
    for start, pair in enumerate(pairs):
        if _part(*pair) in (None, _NUMBER):
            for end in range(start + 1, min(start + _WORDS_IN_A_NUMBER, len(pairs)) + 1):
                number = " ".join(word for _, word in pairs[start:end])
                yield Reading(number, pairs[:start] + pairs[end:])


def _telling(text: str) -> list[str]:
    return [word for word in words(text) if word not in _FILLERS]


def _part(before: str, word: str) -> str | None:
    """What the word before makes of this one: «дом 2» is a building, «Дом в Сосновке» is not."""
    is_label = any(map(str.isdigit, word)) or (len(word) <= 2 and word not in _FILLERS)
    return _MARKERS.get(before) if is_label and word not in _MARKERS else None


def _describes(before: str, word: str, place: Place) -> bool:
    if part := _part(before, word):
        is_its_own = part != _NUMBER and word in words(getattr(place, part))
        return is_its_own or (before, word) in pairwise(words(place.project))
    return word in _MARKERS or word in _FILLERS or any(_is_in(word, each) for each in place[:3])


def _is_in(word: str, name: str | None) -> bool:
    if len(word) < 3 or any(map(str.isdigit, word)):
        return word in words(name)
    stem = word[: max(4, len(word) - 2)]
    return any(stem in each for each in words(name))
