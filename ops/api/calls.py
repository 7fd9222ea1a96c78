"""What a route's handler is given."""

import asyncio
import re
import zlib
from dataclasses import dataclass
from typing import Any, TypeVar
from uuid import UUID

from litestar import Request, Response
from litestar.exceptions import InternalServerException

from ops.api.answers import Encoded
from ops.api.kept_boards import KeptBoards
from ops.api.live import LiveBoards
from ops.api.long_polls import LongPolls
from ops.api.problems import Refusal
from ops.api.rounds import Rounds
from ops.api.tail import Tail
from ops.api.turnstile import Turnstile
from persistence.pool import Pool
from persistence.service.tokens import Token

T = TypeVar("T")

MAX_BODY_BYTES = 8 * 1024 * 1024
_BODY_SILENCE_S, _WHOLE_BODY_S = 10, 50
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS


@dataclass(frozen=True)
class Shared:
    """Each kind of caller has its own connections, so that none queues behind another kind."""

    public: Pool
    turnstile: Turnstile
    readers: Pool
    writers: Pool
    tail: Tail
    boards: KeptBoards
    live: LiveBoards
    long_polls: LongPolls
    tokens: Rounds[str, dict[str, Token]]
    """By their secrets."""
    importing: asyncio.Lock
    """One import at a time bounds their memory, and leaves a writer's connection for edits."""
    reconciling: asyncio.Lock
    """The same for exports, which must not hold up an import while they wait for the service."""


class Call(Request[None, Token | None, Any]):
    """`auth` is the caller's token, or None on a public route."""

    @property
    def shared(self) -> Shared:
        shared: Shared = self.app.state.shared
        return shared

    @property
    def tenant_id(self) -> UUID | None:
        """The one tenant that the caller may reach, if it is limited to one."""
        return self.auth.tenant_id if self.auth else None

    def names(self, header: str, answer: Encoded[Any]) -> bool:
        """Whether a conditional header matches. A proxy that compresses makes our tags weak."""
        tags = re.findall(r'"[^"]*"|\*', ",".join(self.headers.getall(header, [])))
        return answer.tag in tags or "*" in tags

    def answer(self, answer: T | Encoded[T]) -> Response[T]:
        encoded = answer if isinstance(answer, Encoded) else Encoded(answer)
        audience = "private" if self.auth else "public"
        headers = {"Cache-Control": f"{audience}, no-cache", "ETag": encoded.tag}
        is_known = self.method == "GET" and self.names("If-None-Match", encoded)
        body: Any = b"" if is_known else encoded.body
        return Response(body, headers=headers, status_code=304 if is_known else 200)

    async def body(self) -> bytes:
        if isinstance(self._body, bytes):
            return self._body
        sent, clock = bytearray(), asyncio.get_running_loop().time
        try:
            async with asyncio.timeout(_WHOLE_BODY_S), asyncio.timeout(_BODY_SILENCE_S) as silence:
                async for chunk in self.stream():
                    sent += chunk
                    silence.reschedule(clock() + _BODY_SILENCE_S)
        except (TimeoutError, InternalServerException):  # The latter is for a caller that left.
            raise Refusal(408, "The body stopped arriving. Nothing was changed.") from None
        is_plain = self.headers.get("Content-Encoding", "identity").lower() == "identity"
        self._body = bytes(sent) if is_plain or not sent else _inflated(sent)
        return self._body

    async def json(self) -> Any:
        try:
            return await super().json()
        except (RecursionError, UnicodeError):
            raise Refusal(400, "The body is not UTF-8, or is nested too deeply.") from None


def _inflated(sent: bytearray) -> bytes:
    inflater = zlib.decompressobj(_GZIP_OR_ZLIB)
    try:
        body = inflater.decompress(sent, MAX_BODY_BYTES + 1)
    except zlib.error:
        body = b""
    if len(body) > MAX_BODY_BYTES:
        raise Refusal(413, f"The body is over {MAX_BODY_BYTES} bytes once decompressed.")
    if not inflater.eof or inflater.unused_data:
        raise Refusal(400, "The body is cut short, or is not compressed with gzip or deflate.")
    return body
