"""Following changes: the feed, and the live public board."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated
from uuid import UUID

from litestar import Response
from litestar.background_tasks import BackgroundTask
from litestar.params import FromQuery, HeaderParameter, QueryParameter
from litestar.response import Stream

from ops.api.calls import Call
from ops.api.long_polls import Changes
from ops.api.problems import Refusal
from ops.api.routes import PUBLIC_TIMEOUT_S, READ_TIMEOUT_S, Id, PageSize, route
from persistence.events.change_log import Cursor
from persistence.views.feed import Audience

_MAX_WAIT_S = 30
_CURSOR = QueryParameter(
    description="The last `Next`. Without it, the answer has the cursor for now."
)
_WAIT = QueryParameter(ge=0, le=_MAX_WAIT_S, description="Seconds to hold an empty answer for.")
_EVENT_STREAM = "text/event-stream"


@route("GET", "/changes", problems=[410], timeout_s=_MAX_WAIT_S + 2 * READ_TIMEOUT_S)
async def list_changes(
    request: Call,
    cursor: Annotated[str | None, _CURSOR] = None,
    project: FromQuery[UUID | None] = None,
    limit: PageSize = 100,
    wait: Annotated[float, _WAIT] = 0,
) -> Response[Changes]:
    """Every change of an object, in the order of their commits."""
    after, audience = _parsed(cursor, "query"), Audience(request.tenant_id, project)
    return request.answer(await request.shared.long_polls.answer(after, audience, limit, wait))


@route(
    "GET",
    "/public/projects/{id:str}/chessboard/events",
    scopes=(),
    problems=[410],
    timeout_s=None,
    media_type=_EVENT_STREAM,
    response_headers=[],
)
async def public_chessboard_events(
    request: Call, id: Id, last: Annotated[str | None, HeaderParameter(name="Last-Event-ID")] = None
) -> Stream:
    """Server-sent events: a flat as the public board has it, or its id with `"Gone": true`."""
    shared, after = request.shared, _parsed(last or None, "Last-Event-ID")
    stream = shared.live.watch(id, after)
    async with asyncio.timeout(PUBLIC_TIMEOUT_S):
        await shared.tail.catch_up()
        await shared.boards.require(id, shared.public)
        first = await anext(stream)

    async def chunks() -> AsyncIterator[bytes]:
        yield first
        async for chunk in stream:
            yield chunk

    async def leave() -> None:
        await stream.aclose()

    return Stream(
        chunks(),
        media_type=_EVENT_STREAM,
        headers={"Cache-Control": "no-cache", "X-Accel-Buffering": "no"},
        background=BackgroundTask(leave),
    )


def _parsed(cursor: str | None, place: str) -> Cursor | None:
    try:
        return None if cursor is None else Cursor.parse(cursor)
    except ValueError:
        raise Refusal(400, f"The {place} is wrong: that is not a cursor that we gave.") from None
