"""What a route's handler is given, and what it gives back."""

from dataclasses import dataclass
from hashlib import blake2b
from typing import Annotated, Generic, TypeVar
from uuid import UUID

import msgspec
from aiohttp import web
from msgspec import Meta, Struct

from domain.envelope import Wire
from ops.api.cache import Cache
from persistence.pool import Pool
from persistence.tokens import Token

T = TypeVar("T")

MAX_BODY_BYTES = 8 * 1024 * 1024
MAX_PAGE_SIZE = 1000

PageSize = Annotated[int, Meta(ge=1, le=MAX_PAGE_SIZE, description="The most items on a page.")]
CURSOR = Meta(description="The `Next` of the page before.")


class Query(Struct, rename="camel", forbid_unknown_fields=True):
    """A misspelt filter is refused, since ignoring it would answer another question."""


class Page(Wire, Generic[T]):
    """`Next` is null on the last page."""

    items: list[T]
    next: str | None


class Encoded(Generic[T]):
    """An answer as JSON, with its entity tag."""

    def __init__(self, answer: T) -> None:
        self.body = msgspec.json.encode(answer)
        self.tag = blake2b(self.body, digest_size=16).hexdigest()


@dataclass(frozen=True)
class Call:
    request: web.Request
    token: Token | None
    """None on a public route."""
    readers: Pool
    writers: Pool
    boards: Cache

    @property
    def tenant_id(self) -> UUID | None:
        """The one tenant that the caller may reach, if it is limited to one."""
        return self.token.tenant_id if self.token else None

    @property
    def id(self) -> UUID:
        try:
            return UUID(self.request.match_info["id"])
        except ValueError:
            raise web.HTTPBadRequest(text="The id in the path is not a GUID.") from None


def not_found(noun: str, id: UUID) -> web.HTTPNotFound:
    """The same words whether the thing is missing or another tenant's."""
    return web.HTTPNotFound(text=f"There is no {noun} {id}.")
