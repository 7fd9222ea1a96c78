"""The places that a record has, as a layout's file names them, without their values."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator

from msgspec import Raw

from domain.wire.envelope import MAX_EVENT_BYTES, text_of
from domain.wire.layout import FRAME_BYTES
from domain.wire.messages import Record
from domain.wire.spelling import members_of

_MAX_DEPTH = 3
# A dictionary's keys are data: an id, a phone number or an amount.
_NAME = re.compile(r"(?!.*\d{3})[A-Za-z_$][\w$-]{0,59}(\.[\w-]{1,30}){0,3}", re.ASCII)


def keys_of(record: Record) -> Iterator[str]:
    for name, _ in record.headers:
        yield f"header.{_shown(name)}"
    value = record.value or b""
    if len(value) <= MAX_EVENT_BYTES:
        value = value[FRAME_BYTES:] if value.startswith(b"\0") else value
        yield from _within("value", value.removeprefix(BOM_UTF8), _MAX_DEPTH)


def _within(place: str, text: bytes, depth: int) -> Iterator[str]:
    if text.startswith(b'"{'):
        text = (text_of(Raw(text)) or "").encode()
    members = members_of(text) if depth and text.lstrip().startswith(b"{") else {}
    if not members and place != "value":
        yield place
    for key, member in members.items():
        yield from _within(f"{place}.{_shown(key)}", bytes(member), depth - 1)


def _shown(key: str) -> str:
    return key if _NAME.fullmatch(key) else "*"
