"""One finding of `doctor`."""

from typing import Literal

from domain.wire.envelope import Wire


class Check(Wire):
    name: str
    result: Literal["ok", "warning", "failed"]
    detail: str
    fix: str | None = None
