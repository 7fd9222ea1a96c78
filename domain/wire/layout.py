"""A layout: where in a Kafka record the parts of an event lie."""

import re
from datetime import UTC, datetime
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from msgspec import Meta, Struct
from msgspec.structs import replace

from domain.wire.spelling import folded

TIMESTAMP = "timestamp"
"""The place of Kafka's own time."""
FRAME_BYTES = 5

_IN_VALUE = r"value(\.[^.\"\\\x00-\x1f]+){1,8}"
_IN_HEADER = r"header\.\S+"
_A_PLACE = f"{_IN_VALUE}|{_IN_HEADER}", "value.<path> or header.<name>"
_FORMS = {
    "payload": (f"value|{_IN_VALUE}", "value or value.<path>"),
    "message_id": _A_PLACE,
    "created_at": (f"{_A_PLACE[0]}|{TIMESTAMP}", "value.<path>, header.<name> or timestamp"),
    "version": _A_PLACE,
    **dict.fromkeys(("correlation_id", "message_source", "traceparent", "tracestate"), _A_PLACE),
}
_SAMPLE_TIME = datetime(2026, 11, 25, 19, 58, tzinfo=UTC)


class Layout(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """The keys of a layout's file. Raises `ValueError`, naming the key, if one makes no sense."""

    payload: str
    message_id: str
    created_at: str
    version: str | None = None
    correlation_id: str | None = None
    message_source: str | None = None
    traceparent: str | None = None
    tracestate: str | None = None
    optional: tuple[Literal["message_id", "created_at"], ...] = ()
    otherwise: dict[str, str] = {}
    """The places of a second form. The header of one form's `message_id` tells the two apart."""
    ignore: dict[str, str] = {}
    """By header, the text that marks a record as the bus's own and no event."""
    framing: Literal["schema-registry"] | None = None
    timezone: str | None = None
    time_format: str | tuple[str, ...] = ()
    message_id_is_text: bool = False
    payload_is_text: bool = False
    enums: dict[str, dict[str, int]] = {}
    """By enum, the number that producers write for each name."""
    constants: dict[str, Any] = {}
    """By place, what else is written. This and `schema_id` play no part in reading."""
    schema_id: Annotated[int, Meta(ge=0, lt=2**31)] | None = None

    def __post_init__(self) -> None:
        for key, (pattern, expected) in _FORMS.items():
            if (place := getattr(self, key)) is not None and not re.fullmatch(pattern, place):
                raise ValueError(f"`{key}` must be {expected}")
        self._check_constants()
        self._check_overlaps()
        self._check_times()
        self._check_forms()

    @property
    def places(self) -> dict[str, str]:
        """Of the parts that this layout has."""
        return {key: place for key in _FORMS if (place := getattr(self, key))}

    @property
    def zone(self) -> ZoneInfo | None:
        return None if self.timezone is None else ZoneInfo(self.timezone)

    @property
    def time_formats(self) -> tuple[str, ...]:
        """The first is the one that is written."""
        return (self.time_format,) if isinstance(self.time_format, str) else self.time_format

    @property
    def forms(self) -> list["Layout"]:
        """One layout for each form, with that which has its id in a header first."""
        if not self.otherwise:
            return [self]
        forms = [replace(self, **each, otherwise={}, constants={}) for each in ({}, self.otherwise)]
        return sorted(forms, key=lambda form: not header_of(form.message_id))

    def _check_forms(self) -> None:
        if not all(re.fullmatch(_IN_HEADER, place) for place in self.ignore):
            raise ValueError("`ignore` takes only header.<name>")
        if unknown := self.otherwise.keys() - _FORMS.keys():
            raise ValueError(f"`otherwise.{min(unknown)}` is none of {', '.join(_FORMS)}")
        ids = [form.message_id for form in self.forms]
        if self.otherwise and (ids[0] == ids[1] or not header_of(ids[0])):
            raise ValueError("`otherwise` needs a `message_id` of its own, and either in a header")

    def _check_constants(self) -> None:
        for place, constant in self.constants.items():
            if not re.fullmatch(_A_PLACE[0], place):
                raise ValueError(f"`constants`: {place!r} must be {_A_PLACE[1]}")
            if header_of(place) and not isinstance(constant, str):
                raise ValueError(f"`constants`: {place!r} must be text, as a header is")

    def _check_overlaps(self) -> None:
        """A part may lie inside the payload, and nothing inside any other part."""
        places = self.places | {f"constants.{place}": place for place in self.constants}
        places.pop(f"constants.{self.message_source}", None)  # That is how it is written.
        places = {key: folded(place) if path_of(place) else place for key, place in places.items()}
        for key, place in places.items():
            for other, inner in places.items():
                is_inside = key != "payload" and path_of(place) and inner.startswith(f"{place}.")
                is_same = inner == place and {key, other} != {"message_id", "correlation_id"}
                if other != key and (is_inside or is_same):
                    raise ValueError(f"`{other}` lies where `{key}` does")
            is_in_text = self.payload_is_text and place.startswith(f"{places['payload']}.")
            if is_in_text and self.payload != "value":
                raise ValueError(f"`{key}` cannot lie inside a payload that is text")

    def _check_times(self) -> None:
        try:
            zone = self.zone
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError("`timezone` must be a name such as Europe/Moscow") from None
        if self.time_formats and self.created_at == TIMESTAMP:
            raise ValueError("`time_format` cannot apply to Kafka's timestamp")
        for pattern in self.time_formats:
            try:
                sample = datetime.strptime(_SAMPLE_TIME.strftime(pattern), pattern)  # noqa: DTZ007
            except (ValueError, re.error):
                sample = None
            if sample is None or sample.replace(tzinfo=UTC) != _SAMPLE_TIME:
                raise ValueError("`time_format` must be a strptime pattern with a date and a time")
            if sample.tzinfo is None and zone is None and not pattern.endswith("Z"):
                raise ValueError("`time_format` has no %z, so `timezone` is needed")


def path_of(place: str) -> tuple[str, ...]:
    """The keys that lead to a place in the value; none for a place elsewhere."""
    return tuple(place.split(".")[1:]) if place.startswith("value.") else ()


def header_of(place: str) -> str | None:
    return place.removeprefix("header.") if place.startswith("header.") else None


PIN = Layout(
    payload="value.Payload",
    message_id="value.MessageId",
    created_at="value.CreatedAt",
    version="value.Version",
    correlation_id="value.CorrelationId",
)
