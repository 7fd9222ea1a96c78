"""Decoding JSON whose keys may be spelled in any case, at the speed of one known spelling."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cache
from string import ascii_lowercase, ascii_uppercase
from typing import Any, get_args, get_origin

import msgspec
from msgspec import Raw
from msgspec.structs import FieldInfo

from domain.envelope import Instant, InvalidEventError

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^A-Z_]+")
_LOWER_CASE = bytes.maketrans(ascii_uppercase.encode(), ascii_lowercase.encode())
_ESCAPES = re.compile(rb"(?i)\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(?P<half>\\ud[89a-f]\w\w)")
MEMBERS = msgspec.json.Decoder(dict[str, Raw])


def _pascal(key: str) -> str:
    return "".join(word.capitalize() for word in _WORDS.findall(key))


def _camel(key: str) -> str:
    return _pascal(key)[:1].lower() + _pascal(key)[1:]


def _snake(key: str) -> str:
    return "_".join(_WORDS.findall(key)).lower()


def folded(key: str) -> str:
    """Equal for all spellings of a key."""
    return key.lower().replace("_", "")


class _Style:
    """The decoder for one spelling of all of a shape's keys."""

    def __init__(self, shape: Any, spell: Callable[[str], str], naive_times: bool) -> None:
        is_as_declared = spell is str and not naive_times
        respelled = shape if is_as_declared else _respelled(shape, spell, naive_times)
        self.decode = msgspec.json.Decoder(respelled).decode
        self.optional_keys = [
            (f'"{field.encode_name}"'.encode(), f'"{folded(field.encode_name)}"'.encode())
            for field in _all_fields(respelled)
            if not field.required
        ]


class AnyCaseDecoder:
    """Gives an object with the attributes of `shape`, though not always of that class.

    A producer keeps to one style, so the style that last worked is tried first. A message in none
    of the styles is rewritten key by key, which is ten times slower.
    """

    def __init__(self, shape: Any, *, naive_times: bool = False) -> None:
        self._shape = shape
        keys = [field.encode_name for field in _all_fields(shape)]
        spellings = {tuple(map(spell, keys)): spell for spell in (_snake, _camel, _pascal, str)}
        distinct = [
            _Style(shape, spell, naive_times)
            for spelled, spell in spellings.items()
            if spell is not str and len(set(spelled)) == len(set(keys))
        ]
        self._declared = _Style(shape, str, naive_times)
        self._styles = [self._declared, *reversed(distinct)]

    def decode(self, text: bytes) -> Any:
        for style in self._styles:
            try:
                result = style.decode(text)
            except (msgspec.DecodeError, UnicodeError, RecursionError):
                continue
            for key, any_spelling in style.optional_keys:
                # The decoder takes an optional key in another spelling for an absent one.
                if text.find(key) < 0 <= text.translate(_LOWER_CASE, b"_").find(any_spelling):
                    break
            else:
                if style is not self._styles[0]:
                    self._styles = [style, *(each for each in self._styles if each is not style)]
                return result
        return self._decode_rewritten(text)

    def _decode_rewritten(self, text: bytes) -> Any:
        try:
            rewritten = _rewritten(Raw(mended(text)), self._shape)
            return self._declared.decode(msgspec.json.encode(rewritten))
        except RecursionError:
            raise InvalidEventError("the JSON is nested too deep") from None
        except UnicodeError:
            raise InvalidEventError("the value is not UTF-8") from None
        except msgspec.DecodeError as error:
            raise InvalidEventError(str(error)) from None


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


def _rewritten(raw: Raw, shape: Any) -> object:
    """Spell the keys as `shape` does. Values stay unparsed, so an odd one cannot fail here."""
    opening = bytes(raw).lstrip()[:1]
    if opening == b"[" and get_origin(shape) is list:
        items = msgspec.json.decode(raw, type=list[Raw])
        return [_rewritten(item, get_args(shape)[0]) for item in items]
    if opening != b"{" or not (fields := _fields(shape)):
        return raw
    members = MEMBERS.decode(raw)
    # Of several spellings in one object, the closest to the declared one counts.
    by_key = {folded(key): item for key, item in members.items()}
    by_key |= {key.lower(): item for key, item in members.items()}
    return {
        field.encode_name: _rewritten(item, field.type)
        for field in fields
        if (item := members.get(field.encode_name) or by_key.get(folded(field.encode_name)))
    }


def _respelled(shape: Any, spell: Callable[[str], str], naive_times: bool) -> Any:
    if get_origin(shape) is list:
        return list[_respelled(get_args(shape)[0], spell, naive_times)]  # type: ignore[misc]
    if not (fields := _fields(shape)):
        return datetime if naive_times and shape == Instant else shape
    declared = [
        (field.name, _respelled(field.type, spell, naive_times), _default(field, spell))
        for field in fields
    ]
    return msgspec.defstruct(shape.__name__, declared, kw_only=True, gc=False)


def _default(field: FieldInfo, spell: Callable[[str], str]) -> Any:
    name = spell(field.encode_name)
    if field.default_factory is not msgspec.NODEFAULT:
        return msgspec.field(name=name, default_factory=field.default_factory)
    return msgspec.field(name=name, default=field.default)


def _all_fields(shape: Any) -> Iterator[FieldInfo]:
    for field in _fields(get_args(shape)[0] if get_origin(shape) is list else shape):
        yield field
        yield from _all_fields(field.type)


@cache
def _fields(shape: Any) -> tuple[FieldInfo, ...]:
    return msgspec.structs.fields(shape) if hasattr(shape, "__struct_fields__") else ()
