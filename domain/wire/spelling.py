"""Decoding JSON whose keys may be spelled in any case, at the speed of one known spelling."""

import re
from datetime import datetime
from functools import lru_cache
from typing import Any, TypeAlias, get_args, get_origin

import msgspec
from msgspec import Raw
from msgspec.structs import FieldInfo

from domain.wire.envelope import NULL, Instant, InvalidEventError
from domain.wire.time_format import epoch_time

_ESCAPES = re.compile(rb"(?i)\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(?P<half>\\ud[89a-f]\w\w)")
_PLAIN_KEY = re.compile(r"[\w$@.-]{1,64}")
_TIMES = (Instant, datetime, Instant | None, datetime | None)
# Building a decoder costs as much as a hundred messages, and a producer's keys may never settle.
_LEARN_EVERY = 64
_MAX_KEYS = 256
MEMBERS = msgspec.json.Decoder(dict[str, Raw])

_Keys: TypeAlias = dict[tuple[Any, str], str]
"""By struct and folded key, how the producer spells it."""


def folded(key: str) -> str:
    """Equal for all spellings of a key."""
    return key.lower().replace("_", "")


class AnyCaseDecoder:
    """Gives an object with the attributes of `shape`, though not always of that class.

    A producer keeps to its keys, so one decoder is built for exactly those. Any other message is
    rewritten key by key, which is ten times slower, and teaches the decoder its keys.
    """

    def __init__(self, shape: Any, *, naive_times: bool = False) -> None:
        self._shape = shape
        self._naive_times = naive_times
        self._keys: _Keys = {}
        self._misses = 0
        self._declared = self._learned = self._decoder()

    def decode(self, text: bytes) -> Any:
        try:
            return self._learned(text)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            pass
        seen: _Keys = {}
        try:
            rewritten = _rewritten(Raw(mended(text)), self._shape, seen)
            result = self._declared(msgspec.json.encode(rewritten))
        except RecursionError:
            raise InvalidEventError("the JSON is nested too deep") from None
        except UnicodeError:
            raise InvalidEventError("the value is not UTF-8") from None
        except msgspec.DecodeError as error:
            raise InvalidEventError(str(error)) from None
        self._learn(seen)
        return result

    def _learn(self, seen: _Keys) -> None:
        is_due = self._misses % _LEARN_EVERY == 0
        self._misses += 1
        if is_due and len(seen) <= _MAX_KEYS and not seen.items() <= self._keys.items():
            self._keys = self._keys | seen if len(self._keys) <= _MAX_KEYS else seen
            self._learned = self._decoder()

    def _decoder(self) -> Any:
        return msgspec.json.Decoder(self._respelled(self._shape)).decode

    def _respelled(self, shape: Any) -> Any:
        if get_origin(shape) is list:
            return list[self._respelled(get_args(shape)[0])]  # type: ignore[misc]
        if not (fields := _fields(shape)):
            return datetime if self._naive_times and shape == Instant else shape
        keys = {
            name: key
            for (struct, name), key in self._keys.items()
            if struct is shape and _PLAIN_KEY.fullmatch(key)
        }
        declared = []
        for field in fields:
            options: Any = {"default": field.default, "default_factory": field.default_factory}
            key = keys.pop(folded(field.encode_name), field.encode_name)
            kind = self._respelled(field.type)
            declared.append((field.name, kind, msgspec.field(name=key, **options)))
        # An optional key in a new spelling must not pass for an absent one. So such a struct
        # refuses every key that it has not met.
        if is_closed := not all(field.required for field in fields):
            declared += [
                (f"unread_{number}", Raw, msgspec.field(name=key, default=NULL))
                for number, key in enumerate(keys.values())
            ]
        return msgspec.defstruct(
            shape.__name__, declared, kw_only=True, gc=False, forbid_unknown_fields=is_closed
        )


def mended(text: bytes) -> bytes:
    """Two things that .NET writes and the parser refuses: its last instant, and half an emoji."""
    text = text.replace(b"9999-12-31T23:59:59.9999999", b"9999-12-31T23:59:59")
    return _ESCAPES.sub(lambda found: rb"\ufffd" if found["half"] else found[0], text)


def members_of(text: bytes) -> dict[str, Raw]:
    """An object's members, unparsed; none if the text is anything else."""
    try:
        return MEMBERS.decode(mended(text))
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return {}


def _rewritten(raw: Raw, shape: Any, seen: _Keys) -> object:
    """Spell the keys as `shape` does. Values stay unparsed, so an odd one cannot fail here."""
    if not (fields := _fields(shape)):
        if shape in _TIMES:
            return epoch_time(bytes(raw).strip(b'"').decode("latin-1")) or raw
        if get_origin(shape) is list and bytes(raw).startswith(b"["):
            items = msgspec.json.decode(raw, type=list[Raw])
            return [_rewritten(item, get_args(shape)[0], seen) for item in items]
        return raw
    if not bytes(raw).lstrip().startswith(b"{"):
        return raw
    members = MEMBERS.decode(raw)
    keys = {folded(key): key for key in members}
    seen |= {(shape, name): key for name, key in keys.items()}
    # Of several spellings in one object, the closest to the declared one counts.
    keys |= {key.lower(): key for key in members}
    return {
        name: _rewritten(members[key], field.type, seen)
        for field in fields
        if (key := name if (name := field.encode_name) in members else keys.get(folded(name)))
    }


@lru_cache(maxsize=512)
def _fields(shape: Any) -> tuple[FieldInfo, ...]:
    return msgspec.structs.fields(shape) if hasattr(shape, "__struct_fields__") else ()
