"""The words for statuses, kinds and reasons. One that we do not know is never guessed at."""

import re
from collections.abc import Mapping
from enum import StrEnum
from typing import Generic, TypeVar

from domain.objects.kind import Kind
from domain.objects.reasons import Reason
from domain.state import Status
from ops.lists.cells import BadCellError, quoted, word

T = TypeVar("T", bound=StrEnum)

_ADJECTIVE = "(?:ый|ий|ой|ая|ое|ые|ие)"
_STATUSES = {
    Status.FREE: rf"свобод(?:ен|н[аоы]|н{_ADJECTIVE})|прода[ею]тся|в (?:свободной )?продаже"
    r"|доступ(?:ен|н[аоы])|available|for sale|on sale",
    Status.RESERVED: r"резерв|в резерве|зарезервирован[аоы]?",
    Status.BOOKED: r"бронь|платная бронь|в брони|бронирование|забронирован[аоы]?",
    Status.SOLD: r"продан[аоы]?|реализован[аоы]?",
    Status.HIDDEN: r"скрыт[аоы]?|снят[аоы]? с продажи?|не для продажи|закрыт[аоы]? для продажи"
    r"|не прода[ею]тся|не в продаже|not for sale",
}
_KINDS = {
    Kind.FLAT: rf"flats|apartments?|studios?|квартир[аы]|апартаменты?|студи[яи]|пентхаусы?"
    rf"|жил{_ADJECTIVE}|жилье",
    Kind.COMMERCIAL: rf"offices?|retail|нежил{_ADJECTIVE}|коммер(?:ция|ческ{_ADJECTIVE})"
    rf"|офис(?:ы|н{_ADJECTIVE})?|магазины?|псн",
    Kind.PARKING: rf"машино[- ]?мест[оа]|мотомест[оа]|м/?м|паркинги?|парковк[аи]"
    rf"|парковочн{_ADJECTIVE} мест[оа]|гаражи?|parking (?:space|place)s?",
    Kind.STORAGE: r"кладов(?:ая|ка|ое|ые|ки)|келлеры?|storerooms?",
}
_PREMISES = r"(?: (?:помещени[ея]|недвижимость))?"
_NO_FLAT = re.compile(
    r"паркинг|парков[ко]|машино|м/м|гараж|кладов|келлер|нежил|коммер|офис"
    r"|parking|storage|commercial"
)
_REASONS = {reason.casefold(): reason for reason in Reason}


class UnknownWordError(BadCellError):
    def __init__(self, text: str, expected: str) -> None:
        super().__init__(f"{quoted(text)} is not {expected}")
        self.word = text


class Vocabulary(Generic[T]):
    """The words that we know, and over them those of a mapping."""

    def __init__(self, known: Mapping[T, str], mapped: Mapping[str, T], expected: str) -> None:
        self._known = {meaning: re.compile(pattern) for meaning, pattern in known.items()}
        self._mapped = {word(text): meaning for text, meaning in mapped.items()}
        self._expected = expected

    def mapped(self, text: str) -> T | None:
        return self._mapped.get(word(text))

    def meaning(self, text: str) -> T | None:
        spelled = word(text)
        known = (meaning for meaning, words in self._known.items() if words.fullmatch(spelled))
        return self._mapped.get(spelled) or next(known, None)

    def read(self, text: str) -> T:
        if not (meaning := self.meaning(text)):
            raise UnknownWordError(text, self._expected)
        return meaning


def statuses(mapped: Mapping[str, Status]) -> Vocabulary[Status]:
    known = {each: f"{each.casefold()}|{others}" for each, others in _STATUSES.items()}
    return Vocabulary(known, mapped, "a status that we know, such as Free or Продана")


def kinds(mapped: Mapping[str, Kind]) -> Vocabulary[Kind]:
    known = {each: f"(?:{each.casefold()}|{others}){_PREMISES}" for each, others in _KINDS.items()}
    return Vocabulary(known, mapped, "a kind that we know, such as Flat or Нежилое")


def mentions_other_than_flats(text: str) -> bool:
    return bool(_NO_FLAT.search(word(text)))


def reasons(text: str) -> tuple[Reason, ...]:
    """From `["Hide","Doubt"]` or `Hide, Doubt`."""
    names = re.findall(r'[^\s,;"\[\]]+', text)
    for name in names:
        if name.casefold() not in _REASONS:
            raise BadCellError(f"{quoted(name)} is not one of {', '.join(Reason)}")
    return tuple(dict.fromkeys(_REASONS[name.casefold()] for name in names))
