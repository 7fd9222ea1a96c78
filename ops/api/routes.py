"""The table of routes. A handler's annotations and docstring are its part of the OpenAPI file."""

from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any, get_args, get_origin, get_type_hints

from domain.access import Scope
from ops.api import boards, objects, writes
from ops.api.calls import Encoded, Query

PREFIX = "/api/v1"


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    handler: Callable[..., Awaitable[object]]
    scopes: Collection[Scope] = tuple(Scope)
    """A token needs one of these. With none, the route is public."""
    body: object = None

    @property
    def name(self) -> str:
        return self.handler.__name__

    @cached_property
    def query(self) -> type[Query] | None:
        return get_type_hints(self.handler).get("query")

    @property
    def answer(self) -> Any:
        returned = get_type_hints(self.handler)["return"]
        return get_args(returned)[0] if get_origin(returned) is Encoded else returned


ROUTES = (
    Route("GET", "/public/projects/{id}/chessboard", boards.public_chessboard, scopes=()),
    Route("GET", "/projects", boards.list_projects),
    Route("GET", "/projects/{id}/chessboard", boards.chessboard),
    Route("GET", "/objects", objects.list_objects),
    Route("GET", "/objects/{id}", objects.get_object),
    Route("GET", "/objects/{id}/history", objects.object_history),
    Route("POST", "/objects/{id}/hide", writes.hide, [Scope.DEVELOPER], writes.Why),
    Route("POST", "/objects/{id}/unhide", writes.unhide, [Scope.DEVELOPER], writes.Why),
    Route("PUT", "/objects", writes.import_objects, [Scope.INVENTORY], writes.Rows),
)
