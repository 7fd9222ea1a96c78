"""Errors as `application/problem+json` (RFC 9457)."""

from collections.abc import Sequence
from datetime import datetime
from http import HTTPStatus
from uuid import UUID

from litestar import Response
from litestar.exceptions import HTTPException, ValidationException
from litestar.openapi import ResponseSpec
from msgspec import Struct

_PROBLEM_JSON = "application/problem+json"
_MEANINGS = {
    400: "The path, query, a header or the body is malformed.",
    401: "The token is missing, unknown, expired or revoked.",
    403: "The token may not do this.",
    404: "There is no such thing, or it is another tenant's.",
    408: "The body stopped arriving.",
    409: "The present state does not allow the change.",
    410: "The cursor is older than the log, or from before a rollback. Start again.",
    412: "If-Match does not hold.",
    413: "The body is too large.",
    422: "A value breaks a rule. Nothing was changed.",
    503: "Postgres is not answering, or the service is behind. A write may have been made.",
}


class Problem(Struct, omit_defaults=True):
    """`errors` lists the faulty rows of an import."""

    type: str
    title: str
    status: int
    detail: str
    errors: list[str] = []


class Refusal(HTTPException):
    def __init__(self, status: int, detail: str, faults: Sequence[str] = ()) -> None:
        headers = {
            401: {"WWW-Authenticate": "Bearer"},
            408: {"Connection": "close"},
            503: {"Retry-After": "1"},
        }
        super().__init__(detail=detail, status_code=status, headers=headers.get(status))
        self.faults = list(faults)


def require_offset(name: str, time: datetime | None) -> None:
    if time and not time.tzinfo:
        raise Refusal(400, f"The query is wrong: {name} needs an offset, such as Z.")


def not_found(noun: str, id: UUID | int) -> Refusal:
    """The same words whether the thing is missing or another tenant's."""
    return Refusal(404, f"There is no {noun} {id}.")


def problem(error: HTTPException) -> Response[Problem]:
    status, detail = error.status_code, error.detail
    if isinstance(error, ValidationException) and isinstance(error.extra, list):
        first = error.extra[0]
        cause = f"{first.get('key')}: {first['message']}"[:200]
        source = first.get("source", "request")
        detail = f"The {getattr(source, 'value', source)} is wrong: {cause!a}."
    faults = error.faults if isinstance(error, Refusal) else []
    return Response(
        Problem("about:blank", HTTPStatus(status).phrase, status, detail, faults),
        status_code=status,
        media_type=_PROBLEM_JSON,
        headers=error.headers,
    )


def described(*statuses: int) -> dict[int, ResponseSpec]:
    return {
        status: ResponseSpec(Problem, False, _MEANINGS[status], _PROBLEM_JSON)
        for status in sorted(statuses)
    }
