"""The OpenAPI 3.1 document, made from the routes' types."""

from inspect import getdoc
from typing import Any

import msgspec

from domain.access import Scope
from ops.api.problems import PROBLEM_JSON, Problem
from ops.api.routes import PREFIX, ROUTES, Route
from ops.api.writes import ON_BEHALF_OF
from ops.editor import MAX_AUTHOR_CHARS

Json = dict[str, Any]

_TEXT = {"type": "string"}
_ID = {"name": "id", "in": "path", "required": True, "schema": _TEXT | {"format": "uuid"}}
_PROBLEMS = {
    400: "The path, query, a header or the body is malformed.",
    401: "The token is missing, unknown or revoked.",
    403: "The token may not do this.",
    404: "There is no such thing, or it is another tenant's.",
    409: "The present state does not allow the change.",
    412: "The object has changed since the tag in If-Match.",
    413: "The body is too large.",
    422: "A value breaks a rule. Nothing was changed.",
    503: "Postgres is not answering. A write may or may not have been made.",
}


def document() -> Json:
    types = [Problem, *(t for r in ROUTES for t in (r.answer, r.query, r.body) if t)]
    found, components = msgspec.json.schema_components(
        types, ref_template="#/components/schemas/{name}"
    )
    schemas = dict(zip(types, found, strict=True))
    paths: dict[str, Json] = {}
    for route in ROUTES:
        query = components.pop(route.query.__name__)["properties"] if route.query else {}
        operation = _operation(route, schemas, query)
        paths.setdefault(PREFIX + route.path, {})[route.method.lower()] = operation
    return {
        "openapi": "3.1.0",
        "info": {"title": "pin-chessboard", "version": "1"},
        "paths": paths,
        "components": {
            "schemas": components,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(route: Route, schemas: dict[Any, Json], query: Json) -> Json:
    scopes = [[]] if len(route.scopes) == len(Scope) else [[scope] for scope in route.scopes]
    operation = {
        "operationId": route.name,
        "summary": getdoc(route.handler),
        "security": [{"token": each} for each in scopes],
        "parameters": _parameters(route, query),
        "responses": _responses(route, schemas),
    }
    if route.body:
        operation["requestBody"] = {
            "required": route.method == "PUT",
            "content": {"application/json": {"schema": schemas[route.body]}},
        }
    return operation


def _parameters(route: Route, query: Json) -> list[Json]:
    person = {ON_BEHALF_OF: _TEXT | {"maxLength": MAX_AUTHOR_CHARS}}
    by_method: dict[str, Json] = {
        "GET": {"If-None-Match": _TEXT},
        "POST": {"If-Match": _TEXT, **person},
        "PUT": person,
    }
    headers = by_method[route.method]
    return [
        *([_ID] if "{id}" in route.path else []),
        *({"name": name, "in": "query", "schema": _not_null(each)} for name, each in query.items()),
        *({"name": name, "in": "header", "schema": each} for name, each in headers.items()),
    ]


def _not_null(schema: Json) -> Json:
    """A query has no null: a filter is left out instead."""
    first: Json = next(each for each in schema.get("anyOf", [schema]) if each != {"type": "null"})
    return first


def _responses(route: Route, schemas: dict[Any, Json]) -> Json:
    tagged = {} if route.method == "PUT" else {"ETag": {"required": True, "schema": _TEXT}}
    content = {"application/json": {"schema": schemas[route.answer]}}
    responses: Json = {"200": {"description": "Done.", "headers": tagged, "content": content}}
    if route.method == "GET":
        responses["304"] = {"description": "The tag in If-None-Match is still current."}
    statuses = {400, 503}
    statuses |= {401} if route.scopes else set()
    statuses |= {404} if "{id}" in route.path else set()
    statuses |= {403, 404, 409, 413, 422} if route.body else set()
    statuses |= {412} if route.method == "POST" else set()
    problem = {PROBLEM_JSON: {"schema": schemas[Problem]}}
    return responses | {
        str(status): {"description": _PROBLEMS[status], "content": problem}
        for status in sorted(statuses)
    }
