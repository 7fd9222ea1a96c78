"""What every request goes through: its turn, its token, its errors, its headers and its metrics."""

import asyncio
import time
from collections.abc import Collection
from functools import cache
from typing import Any

from litestar import Litestar, Request, Response, get
from litestar import types as asgi
from litestar.datastructures import State
from litestar.exceptions import HTTPException
from litestar.params import QueryParameter
from prometheus_client import CollectorRegistry
from prometheus_client.exposition import choose_encoder

from domain.access import Scope
from infra.clock import utc_now
from infra.errors import UserError
from infra.loops import describe, keep_running, repeat, until_one_ends
from infra.metrics import API_DURATION, API_REQUESTS
from infra.settings import Settings
from infra.telemetry import Telemetry
from ops.api import (
    attention_list,
    boards,
    dead_letters,
    edits,
    following,
    imports,
    objects,
    reconciling,
)
from ops.api.answers import Encoded
from ops.api.calls import MAX_BODY_BYTES, Call, Shared
from ops.api.description import document_of
from ops.api.kept_boards import KeptBoards
from ops.api.live import LiveBoards
from ops.api.long_polls import LongPolls
from ops.api.problems import Problem, Refusal, problem
from ops.api.rounds import Rounds
from ops.api.routes import PREFIX, READ_TIMEOUT_S
from ops.api.tail import Tail
from ops.api.turnstile import Turnstile
from persistence.database import UNREACHABLE, Database
from persistence.events.change_log import CursorGoneError
from persistence.pool import VIEWING_SESSION, Pool
from persistence.rollbacks import repairs
from persistence.schema import pending_migrations
from persistence.service import tokens
from persistence.service.tokens import Token

ROUTES = (
    *(boards.public_chessboard, boards.list_projects, boards.chessboard),
    *(objects.list_objects, objects.get_object, objects.object_history),
    *(following.list_changes, following.public_chessboard_events),
    *(edits.hide, edits.unhide, edits.reprice, edits.release, edits.relist),
    *(imports.import_objects, reconciling.reconcile_export),
    *(attention_list.list_attention, attention_list.acknowledge_concerns),
    *(dead_letters.list_letters, dead_letters.replay_letter, dead_letters.discard_letter),
)

# A browser never adds a token by itself, so a page on any origin gains nothing that it lacked.
# They do not depend on `Origin`, or a cache could hand a page an answer that lacks them.
_CORS = [
    (b"access-control-allow-origin", b"*"),
    (b"access-control-expose-headers", b"ETag, Retry-After"),
]
_PREFLIGHT = [
    (b"access-control-allow-methods", b"GET, PATCH, POST, PUT"),
    (b"access-control-allow-headers", b"Authorization, *"),
    (b"access-control-max-age", b"7200"),
]


class Api:
    """The ASGI application."""

    def __init__(self, settings: Settings, telemetry: Telemetry, meters: CollectorRegistry) -> None:
        def viewers(name: str, number: int) -> Pool:
            return Pool(Database(settings, name, session=VIEWING_SESSION) for _ in range(number))

        self._telemetry = telemetry
        self._probes = viewers("api probe", 1)
        self._log = viewers("api log", 1)
        public, kept = viewers("api public", 2), KeptBoards()
        tail = Tail(self._log, kept.take)
        readers = viewers("api", 4)
        self._shared = Shared(
            public=public,
            turnstile=Turnstile(),
            readers=readers,
            writers=Pool(Database(settings, "api writer") for _ in range(2)),
            tail=tail,
            boards=kept,
            live=LiveBoards(tail, public),
            long_polls=LongPolls(tail, readers),
            tokens=Rounds(self._read_tokens),
            importing=asyncio.Lock(),
            reconciling=asyncio.Lock(),
        )
        self._schema_fault: str | None = None
        self._used_tokens: set[str] = set()
        self._app = Litestar(
            [*ROUTES, openapi, healthz, readyz, metrics],
            state=State({"shared": self._shared, "api": self, "meters": meters}),
            request_class=Call,
            request_max_body_size=MAX_BODY_BYTES,
            middleware=[self._admitting],
            exception_handlers={Exception: self._explained},
            openapi_config=None,
            logging_config=None,
        )

    async def run(self) -> None:
        await until_one_ends(
            repeat("schema check", self.check_schema, self._telemetry, every_s=1),
            repeat("token use", self.note_token_use, self._telemetry, every_s=1),
            keep_running("tail", lambda _: self._shared.tail.poll(), self._telemetry),
            keep_running("live boards", lambda _: self._shared.live.run(), self._telemetry),
        )

    def end_waits(self) -> None:
        self._shared.tail.is_closing = True
        self._shared.live.end_streams()

    def close(self) -> None:
        shared = self._shared
        for pool in (self._probes, self._log, shared.public, shared.readers, shared.writers):
            pool.close()

    async def check_schema(self) -> None:
        """The routes answer 503 from a check that finds another schema until one that does not."""
        async with asyncio.timeout(READ_TIMEOUT_S), self._probes.connection() as connection:
            try:
                is_old = await pending_migrations(connection)
                fault = "The schema is missing or out of date. Run `chessboard migrate`."
                self._schema_fault = fault if is_old else None
            except UserError as error:
                self._schema_fault = str(error)

    async def note_token_use(self) -> None:
        """Apart from the requests, so that no read waits for a write."""
        if names := set(self._used_tokens):
            async with self._shared.writers.connection() as connection:
                await tokens.note_use(connection, names)
            self._used_tokens -= names

    async def require_no_repair(self) -> None:
        async with asyncio.timeout(READ_TIMEOUT_S), self._probes.connection() as connection:
            is_due = await repairs.is_due(connection)
        if is_due:
            raise Refusal(503, "Postgres has gone back in time, and its repair is not done yet.")

    def require_schema(self) -> None:
        if self._schema_fault:
            raise Refusal(503, self._schema_fault)

    async def __call__(self, scope: Any, receive: asgi.Receive, send: asgi.Send) -> None:
        started, path, method = time.perf_counter(), scope["path"], scope["method"]
        if method == "HEAD" and not path.endswith("/events"):
            scope = scope | {"method": "GET"}  # The server has its own copy, and sends no body.

        async def finishing(message: Any) -> None:
            if message["type"] == "http.response.start":
                message["headers"].append((b"x-content-type-options", b"nosniff"))
                if path.startswith(PREFIX):
                    message["headers"] += _CORS + (_PREFLIGHT if method == "OPTIONS" else [])
                route = _name(scope)
                self._telemetry.count(API_REQUESTS, route=route, status=str(message["status"]))
                self._telemetry.observe(API_DURATION, [time.perf_counter() - started], route=route)
            await send(message)

        if path.startswith(f"{PREFIX}/public/"):
            await self._shared.turnstile.pass_through()
        await self._app(scope, receive, finishing)

    async def _read_tokens(self, secrets: list[str]) -> dict[str, Token]:
        async with self._shared.readers.connection() as connection:
            return await tokens.by_secrets(connection, secrets)

    def _admitting(self, app: asgi.ASGIApp) -> asgi.ASGIApp:
        async def admitted(scope: asgi.Scope, receive: asgi.Receive, send: asgi.Send) -> None:
            options = scope["route_handler"].opt
            scope["auth"] = None
            async with asyncio.timeout(options.get("timeout_s")):
                if "scopes" in options:
                    self.require_schema()
                    call = Call(scope)
                    if options["scopes"]:
                        scope["auth"] = token = await _token(call)
                        if not token.is_use_noted(utc_now()):
                            self._used_tokens.add(token.name)
                        _check_scope(token, options["scopes"])
                    _check_query(call)
                await app(scope, receive, send)

        return admitted

    def _explained(self, call: Request[Any, Any, Any], error: Exception) -> Response[Problem]:
        if isinstance(error, HTTPException) and (error.status_code != 500):
            return problem(error)
        if isinstance(error, CursorGoneError):
            text = "The cursor is older than the log, or from before a rollback. Start again."
            return problem(Refusal(410, text))
        self._telemetry.log(
            "error", "request-failed", Route=_name(call.scope), Error=describe(error)
        )
        if isinstance(error, UNREACHABLE):
            text = "Postgres is not answering, or another session holds a lock. Try again."
            return problem(Refusal(503, text))
        return problem(Refusal(500, "The API's log has the cause."))


@get(f"{PREFIX}/openapi.json")
async def openapi(request: Call) -> Response[object]:
    return request.answer(_document())


@get("/healthz")
async def healthz() -> str:
    return "ok\n"


@get("/readyz")
async def readyz(request: Call) -> str:
    api: Api = request.app.state.api
    await api.check_schema()
    api.require_schema()
    await api.require_no_repair()
    return "ready\n"


@get("/metrics")
async def metrics(request: Call) -> Response[bytes]:
    encode, content_type = choose_encoder(request.headers.get("Accept", ""))
    return Response(encode(request.app.state.meters), headers={"Content-Type": content_type})


@cache
def _document() -> Encoded[object]:
    return Encoded(document_of(ROUTES))


def _name(scope: asgi.Scope) -> str:
    return scope["route_handler"].handler_name if "route_handler" in scope else "other"


async def _token(call: Call) -> Token:
    """Postgres is asked every time, so that a revoked token fails at once in every copy."""
    scheme, _, secret = call.headers.get("Authorization", "").partition(" ")
    token = None
    if scheme.lower() == "bearer":
        token = (await call.shared.tokens.ask(secret.strip())).get(secret.strip())
    if token is None:
        text = "Send `Authorization: Bearer` and a token from `chessboard tokens create`."
        raise Refusal(401, text)
    if token.has_expired(utc_now()):
        raise Refusal(401, "The token has expired. Get another from `chessboard tokens create`.")
    return token


def _check_scope(token: Token, scopes: Collection[Scope]) -> None:
    if token.scope not in scopes:
        raise Refusal(403, f"This needs the scope {' or '.join(scopes)}, not {token.scope}.")


def _check_query(call: Call) -> None:
    """A misspelt filter is refused, since ignoring it would answer another question."""
    known = {
        kind.name or name
        for name, field in call.route_handler.parsed_fn_signature.parameters.items()
        if isinstance(kind := field.kwarg_definition, QueryParameter)
    }
    # A read with no filters may carry a cache's marker. A write must not ignore `?dryRun=true`.
    is_checked = known or call.method != "GET"
    given = [name for name, _ in call.query_params.multi_items()] if is_checked else []
    if unknown := set(given) - known:
        raise Refusal(400, f"The query is wrong: {min(unknown)[:100]!a} is not a parameter.")
    if len(set(given)) < len(given):
        raise Refusal(400, "Each parameter of the query may be given once.")
