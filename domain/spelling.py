"""Decoding JSON whose keys may be spelled in any case, at the speed of one known spelling."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from itertools import product
from operator import attrgetter
from typing import Any, TypeAlias, get_args, get_origin

import msgspec
from msgspec import Raw
from msgspec.structs import FieldInfo

from domain.envelope import Instant, InvalidEventError

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^A-Z_]+")
_ESCAPES = re.compile(rb"(?i)\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(?P<half>\\ud[89a-f]\w\w)")
MEMBERS = msgspec.json.Decoder(dict[str, Raw])


def _pascal(key: str) -> str:
    return "".join(word.capitalize() for word in _WORDS.findall(key))


def _camel(key: str) -> str:
    return _pascal(key)[:1].lower() + _pascal(key)[1:]


def _snake(key: str) -> str:
    return "_".join(_WORDS.findall(key)).lower()


_Spell: TypeAlias = Callable[[str], str]
_SPELLINGS: tuple[_Spell, ...] = (str, _pascal, _camel, _snake)


def folded(key: str) -> str:
    """Equal for all spellings of a key."""
    return key.lower().replace("_", "")


class _Style:
    """The decoder for one spelling of all of a shape's keys."""

    def __init__(self, shape: Any) -> None:
        self.decode = msgspec.json.Decoder(shape).decode
        self.optionals = [
            (attrgetter(attribute), field.default, _Key(field.encode_name))
            for attribute, field in _all_fields(shape)
            if not field.required and "[]" not in attribute
        ]


class _Key:
    def __init__(self, key: str) -> None:
        self._exact = f'"{key}"'.encode()
        self._folded = f'"{folded(key)}"'.encode()
        self._longest_word = max(_WORDS.findall(key) or [key], key=len).lower().encode()

    def is_spelled_otherwise(self, text: bytes) -> bool:
        lower_case = text.lower()
        return (
            lower_case.find(self._longest_word) >= 0
            and text.find(self._exact) < 0
            and self._folded in lower_case.replace(b"_", b"")
        )


class AnyCaseDecoder:
    """Gives an object with the attributes of `shape`, though not always of that class.

    A producer keeps to one style, so the style that last worked is tried first. A message in none
    of the styles is rewritten key by key, which is ten times slower.
    """

    def __init__(self, shape: Any, *, inner: Any = None, naive_times: bool = False) -> None:
        """`inner` is a struct within `shape` that may have a style of its own."""
        self._shape = shape
        by_keys: dict[tuple[str, ...], Any] = {}
        for spellings in product(_SPELLINGS, _SPELLINGS if inner else [str]):
            with suppress(ValueError):  # Two of a layout's keys may be one in another style.
                respelled = _respelled(shape, *spellings, inner, naive_times)
                keys = tuple(field.encode_name for _, field in _all_fields(respelled))
                by_keys.setdefault(keys, respelled)
        self._styles = [_Style(each) for each in by_keys.values()]
        self._declared = self._styles[0]

    def decode(self, text: bytes) -> Any:
        styles = self._styles
        for style in styles:
            try:
                result = style.decode(text)
            except (msgspec.DecodeError, UnicodeError, RecursionError):
                continue
            for get, default, key in style.optionals:
                # The decoder takes an optional key in another spelling for an absent one.
                if get(result) is default and key.is_spelled_otherwise(text):
                    break
            else:
                if style is not styles[0]:
                    self._styles = [style, *(each for each in styles if each is not style)]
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


def _respelled(shape: Any, spell: _Spell, spell_inner: _Spell, inner: Any, naive: bool) -> Any:
    if shape is inner:
        spell = spell_inner
    if get_origin(shape) is list:
        item = _respelled(get_args(shape)[0], spell, spell_inner, inner, naive)
        return list[item]  # type: ignore[valid-type]
    if not (fields := _fields(shape)):
        return datetime if naive and shape == Instant else shape
    types = [_respelled(field.type, spell, spell_inner, inner, naive) for field in fields]
    if spell is str and types == [field.type for field in fields]:
        return shape
    declared = [
        (field.name, kind, msgspec.field(name=spell(field.encode_name), default=field.default))
        for field, kind in zip(fields, types, strict=True)
    ]
    return msgspec.defstruct(shape.__name__, declared, kw_only=True, gc=False)


def _all_fields(shape: Any, prefix: str = "") -> Iterator[tuple[str, FieldInfo]]:
    """At any depth, each with its dotted attribute."""
    if get_origin(shape) is list:
        yield from _all_fields(get_args(shape)[0], f"{prefix}[].")
    for field in _fields(shape):
        yield prefix + field.name, field
        yield from _all_fields(field.type, f"{prefix}{field.name}.")


@lru_cache(maxsize=512)
def _fields(shape: Any) -> tuple[FieldInfo, ...]:
    return msgspec.structs.fields(shape) if hasattr(shape, "__struct_fields__") else ()
