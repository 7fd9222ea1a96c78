"""What every request goes through: its token, its query, its answer's form, and its metrics."""

import asyncio
import time
from functools import partial
from typing import Any

import msgspec
from aiohttp import hdrs, web
from aiohttp.typedefs import Handler

from infra.loops import describe
from infra.metrics import API_DURATION, API_REQUESTS
from infra.settings import Settings
from infra.telemetry import Telemetry
from ops.api import openapi
from ops.api.cache import Cache
from ops.api.calls import MAX_BODY_BYTES, Call, Encoded, Query
from ops.api.problems import FaultyRowsError, problem
from ops.api.routes import PREFIX, ROUTES, Route
from ops.service import http
from persistence import tokens
from persistence.database import UNREACHABLE, Database
from persistence.pool import VIEWING_SESSION, Pool
from persistence.tokens import Token

_READERS, _WRITERS = 4, 2
_READ_TIMEOUT_S, _WRITE_TIMEOUT_S = 5, 60
_PUBLIC = {
    hdrs.CACHE_CONTROL: "public, no-cache",
    hdrs.ACCESS_CONTROL_ALLOW_ORIGIN: "*",
    hdrs.ACCESS_CONTROL_EXPOSE_HEADERS: "ETag",
}
_PRIVATE = {hdrs.CACHE_CONTROL: "private, no-cache"}


class Api:
    def __init__(self, settings: Settings, telemetry: Telemetry) -> None:
        self._telemetry = telemetry
        self._readers = Pool(
            Database(settings, "api", session=VIEWING_SESSION) for _ in range(_READERS)
        )
        # Apart, so that an import or a wait for a row's lock holds up no reader.
        self._writers = Pool(Database(settings, "api writer") for _ in range(_WRITERS))
        self._boards = Cache()
        self._openapi = Encoded(openapi.document())

    def application(self) -> web.Application:
        app = web.Application(client_max_size=MAX_BODY_BYTES, middlewares=[self._measured])
        app.add_routes(
            web.route(each.method, PREFIX + each.path, partial(self._answer, each), name=each.name)
            for each in ROUTES
        )
        app.router.add_get(f"{PREFIX}/openapi.json", self._describe, name="openapi")
        app.add_routes([http.liveness(), web.get("/readyz", self._readyz, name="readyz")])
        return app

    def close(self) -> None:
        self._readers.close()
        self._writers.close()

    @web.middleware
    async def _measured(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        started, route = time.perf_counter(), request.match_info.route.name or "other"
        try:
            response = await handler(request)
        except Exception as error:
            response = self._explained(error, route)
        if request.content.exception():
            response.force_close()  # aiohttp drops the connection, so the caller must not reuse it.
        response.headers["X-Content-Type-Options"] = "nosniff"
        self._telemetry.count(API_REQUESTS, route=route, status=str(response.status))
        self._telemetry.observe(API_DURATION, [time.perf_counter() - started], route=route)
        return response

    def _explained(self, error: Exception, route: str) -> web.Response:
        if isinstance(error, web.HTTPError):
            return problem(error)
        if isinstance(error, FaultyRowsError):
            return problem(error.refusal, error.faults)
        self._telemetry.log("error", "request-failed", Route=route, Error=describe(error))
        if isinstance(error, UNREACHABLE):
            text = "Postgres is not answering, or another session holds a lock. Try again."
            return problem(web.HTTPServiceUnavailable(text=text, headers={hdrs.RETRY_AFTER: "1"}))
        return problem(web.HTTPInternalServerError(text="The API's log has the cause."))

    async def _answer(self, route: Route, request: web.Request) -> web.Response:
        async with asyncio.timeout(_WRITE_TIMEOUT_S if route.body else _READ_TIMEOUT_S):
            token = await self._admit(request, route) if route.scopes else None
            call = Call(request, token, self._readers, self._writers, self._boards)
            query = [_query(request, route.query)] if route.query else []
            answer = await route.handler(call, *query)
        encoded = answer if isinstance(answer, Encoded) else Encoded(answer)
        return _json(request, encoded, is_public=token is None)

    async def _admit(self, request: web.Request, route: Route) -> Token:
        """Postgres is asked every time, so that a revoked token fails at once in every copy."""
        scheme, _, secret = request.headers.get(hdrs.AUTHORIZATION, "").partition(" ")
        token = None
        if scheme.lower() == "bearer":
            async with self._readers.connection() as connection:
                token = await tokens.by_secret(connection, secret.strip())
        if token is None:
            raise web.HTTPUnauthorized(
                text="Send `Authorization: Bearer` and a token from `chessboard tokens create`.",
                headers={hdrs.WWW_AUTHENTICATE: "Bearer"},
            )
        if token.scope not in route.scopes:
            needed = " or ".join(route.scopes)
            raise web.HTTPForbidden(text=f"This needs the scope {needed}, not {token.scope}.")
        return token

    async def _describe(self, request: web.Request) -> web.Response:
        return _json(request, self._openapi, is_public=True)

    async def _readyz(self, _: web.Request) -> web.Response:
        async with asyncio.timeout(_READ_TIMEOUT_S), self._readers.connection() as connection:
            await tokens.by_secret(connection, "")
        return web.Response(text="ready\n")


def _query(request: web.Request, shape: type[Query]) -> Query:
    given = dict(request.query)
    if len(given) < len(request.query):
        raise web.HTTPBadRequest(text="Each parameter of the query may be given once.")
    try:
        return msgspec.convert(given, shape, strict=False)
    except ValueError as error:
        raise web.HTTPBadRequest(text=f"The query is wrong: {str(error)[:200]!a}.") from None


def _json(request: web.Request, answer: Encoded[Any], *, is_public: bool) -> web.Response:
    headers = _PUBLIC if is_public else _PRIVATE
    known = {tag.value for tag in request.if_none_match or ()}
    if request.method in (hdrs.METH_GET, hdrs.METH_HEAD) and known & {answer.tag, "*"}:
        response = web.Response(status=304, headers=headers)
    else:
        response = web.Response(body=answer.body, content_type="application/json", headers=headers)
    if request.method != hdrs.METH_PUT:
        response.etag = answer.tag
    return response
