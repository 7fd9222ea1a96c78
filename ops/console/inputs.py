"""What a request asks for: ids and page numbers, refused tidily when they are wrong."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple
from uuid import UUID

from aiohttp import web

_PAGE_NUMBER = re.compile(r"[1-9][0-9]{0,6}")


def read_id(text: str) -> UUID:
    try:
        return UUID(text.strip())
    except ValueError:
        raise web.HTTPBadRequest(
            text="That is not an id. An id looks like 019b55c0-7a10-7c3e-9f21-5d0c8e6a4b17."
        ) from None


class Pager(NamedTuple):
    """One page's place in a list, as the template draws it."""

    parameter: str
    number: int
    pages: int
    first: int
    last: int
    total: int


@dataclass(frozen=True)
class Page:
    parameter: str
    number: int
    size: int

    @property
    def offset(self) -> int:
        return (self.number - 1) * self.size

    def among(self, total: int) -> Pager:
        pages = self._pages(total)
        if self.number > pages:
            raise web.HTTPNotFound(text=f"The list ends before page {self.number}.")
        last = min(total, self.offset + self.size)
        return Pager(self.parameter, self.number, pages, self.offset + 1, last, total)

    def after_shrinking(self, total: int, removed: int) -> "Page":
        """The last page, if this one was there until some of the list was removed."""
        self.among(total + removed)
        return replace(self, number=min(self.number, self._pages(total)))

    def _pages(self, total: int) -> int:
        return max(1, -(-total // self.size))


def read_page(request: web.Request, size: int, parameter: str = "page") -> Page:
    text = request.query.get(parameter, "1")
    if not _PAGE_NUMBER.fullmatch(text):
        raise web.HTTPBadRequest(text=f"“{parameter}” must be a whole number from 1 to 9999999.")
    return Page(parameter, int(text), size)
