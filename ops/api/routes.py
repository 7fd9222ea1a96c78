"""How a route is declared. Its annotations and docstring are its part of the OpenAPI document."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Annotated, Any
from uuid import UUID

from litestar.datastructures import ResponseHeader
from litestar.handlers import HTTPRouteHandler
from litestar.openapi import ResponseSpec
from litestar.openapi.spec import OpenAPIType, Operation, Parameter, Reference, RequestBody, Schema
from litestar.params import PathParameter, QueryParameter
from litestar.types import Method

from domain.access import Scope
from ops.api.problems import described

PREFIX = "/api/v1"
READ_TIMEOUT_S, _WRITE_TIMEOUT_S = 5, 60
PUBLIC_TIMEOUT_S = 30
"""A crowd that comes to a fresh copy queues while its boards are loaded."""
CURSOR = QueryParameter(description="The `Next` of the page before.")
_ETAG = ResponseHeader(name="ETag", value="", required=True, documentation_only=True)

Id = Annotated[UUID, PathParameter()]
"""Paths declare it as `{id:str}`, since a malformed `{id:uuid}` would be 404 and not 400."""
PageSize = Annotated[int, QueryParameter(ge=1, le=1000, description="The most items on a page.")]


@dataclass
class _Operation(Operation):
    def __post_init__(self) -> None:
        if isinstance(self.request_body, RequestBody):
            # Litestar calls every body required, also one that may be None.
            (body,) = self.request_body.content.values()
            self.request_body.required = isinstance(body.schema, Reference)
        elif self.responses and "304" in self.responses:
            known = Parameter("If-None-Match", "header", Schema(type=OpenAPIType.STRING))
            self.parameters = [*(self.parameters or []), known]


def route(
    method: Method,
    path: str,
    scopes: Collection[Scope] = tuple(Scope),
    *,
    problems: Collection[int] = (),
    **options: Any,
) -> HTTPRouteHandler:
    """A token needs one of the `scopes`. With none, the route is public."""
    statuses = {400, 503, *problems} | ({401} if scopes else set())
    statuses |= {403} if 0 < len(scopes) < len(Scope) else set()
    statuses |= {404} if "{id" in path else set()
    if method == "GET":
        unchanged = ResponseSpec(None, description="The tag in If-None-Match is still current.")
        responses = {304: unchanged} | described(*statuses)
    else:
        responses = described(*statuses | {404, 408, 409, 412, 413, 422})
    needed = [[]] if len(scopes) == len(Scope) else [[scope.value] for scope in scopes]
    defaults: dict[str, Any] = {
        "timeout_s": READ_TIMEOUT_S if method == "GET" else _WRITE_TIMEOUT_S,
        "response_headers": [_ETAG],
        "operation_class": _Operation,
    }
    return HTTPRouteHandler(
        PREFIX + path,
        http_method=method,
        status_code=200,
        responses=responses,
        security=[{"token": each} for each in needed],
        scopes=scopes,
        **defaults | options,
    )
