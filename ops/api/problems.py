"""Errors as `application/problem+json` (RFC 9457)."""

from collections.abc import Sequence

import msgspec
from aiohttp import hdrs, web
from msgspec import Struct

PROBLEM_JSON = "application/problem+json"
_KEPT_HEADERS = hdrs.WWW_AUTHENTICATE, hdrs.ALLOW, hdrs.RETRY_AFTER


class Problem(Struct, omit_defaults=True):
    """`errors` lists the faulty rows of an import."""

    type: str
    title: str
    status: int
    detail: str
    errors: Sequence[str] = ()


class FaultyRowsError(Exception):
    def __init__(self, refusal: web.HTTPError, faults: Sequence[str]) -> None:
        self.refusal = refusal
        self.faults = faults


def problem(error: web.HTTPError, faults: Sequence[str] = ()) -> web.Response:
    return web.Response(
        status=error.status,
        body=msgspec.json.encode(
            Problem("about:blank", error.reason, error.status, error.text or "", faults)
        ),
        content_type=PROBLEM_JSON,
        headers={name: error.headers[name] for name in _KEPT_HEADERS if name in error.headers},
    )
