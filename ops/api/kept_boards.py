"""A project's board in each view, kept as JSON until the log says that it has changed."""

import asyncio
from collections import Counter, OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby
from operator import attrgetter
from typing import Any, Generic, TypeAlias, TypeVar
from uuid import UUID

import msgspec

from domain.changes import ChangeKind
from domain.state import Status
from domain.wire.envelope import Wire
from ops.api.answers import Encoded
from ops.api.problems import not_found
from persistence.pool import Pool
from persistence.views import api_views, board_views
from persistence.views.feed import Audience, Stretch
from persistence.views.object_views import KindName, ObjectView, StatusName

T = TypeVar("T")

_MAX_BYTES = 128 * 1024 * 1024
_CHANGED_FLAT_BYTES = 500
# A large board gets new versions more slowly. Each costs CPU, and memory while a caller holds it.
_REMADE_BYTES_PER_S = 8 * 1024 * 1024


class PublicObject(Wire):
    """`Rooms` is 0 for a studio, `Area` is in square metres, and `Price` is the list price."""

    property_object_id: UUID
    number: str | None
    status: StatusName
    rooms: int | None
    area: float | None
    price: float | None
    kind: KindName


class InvestorObject(PublicObject):
    reserved_until: datetime | None
    booked_until: datetime | None


class Floor(Wire, Generic[T]):
    floor: int | None
    objects: list[T]


class Section(Wire, Generic[T]):
    """The top floor comes first."""

    building: str | None
    section: str | None
    floors: list[Floor[T]]


class Board(Wire, Generic[T]):
    project_id: UUID
    name: str | None
    property_objects_free_count: int
    free_by_kind: dict[str, int]
    sections: list[Section[T]]


View: TypeAlias = type[PublicObject] | type[ObjectView]

_FIELDS: dict[type, Callable[[ObjectView], tuple[Any, ...]]] = {
    view: attrgetter(*view.__struct_fields__) for view in (PublicObject, InvestorObject)
}


def shown(flat: ObjectView | None, view: View) -> Any:
    """None for a flat that the view leaves out."""
    if view is ObjectView or flat is None:
        return flat
    return None if flat.status == Status.HIDDEN else view(*_FIELDS[view](flat))


@dataclass
class _Kept:
    encoded: Encoded[Any] | None = None
    changed: dict[UUID, Any] = field(default_factory=dict)
    """As shown: the flats that changed since `made_at`, in nothing that decides their places."""
    made_at: float = 0
    making: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def size(self) -> int:
        return (
            len(self.encoded.body) + _CHANGED_FLAT_BYTES * len(self.changed) if self.encoded else 0
        )


class KeptBoards:
    def __init__(self) -> None:
        self._projects: OrderedDict[UUID, dict[tuple[UUID | None, View], _Kept]] = OrderedDict()

    async def get(
        self, project_id: UUID, tenant_id: UUID | None, view: View, pool: Pool
    ) -> Encoded[Any]:
        """With every change taken before this call."""
        kept = self._projects.setdefault(project_id, {}).setdefault((tenant_id, view), _Kept())
        self._projects.move_to_end(project_id)
        clock = asyncio.get_running_loop().time
        asked_at = clock()
        async with kept.making:
            if kept.encoded and (not kept.changed or kept.made_at > asked_at):
                return kept.encoded
            await asyncio.sleep(kept.made_at + kept.size / _REMADE_BYTES_PER_S - clock())
            board = kept.encoded and _patched(kept.encoded, kept.changed, view)
            kept.encoded, kept.changed, kept.made_at = None, {}, clock()
            try:
                kept.encoded = _counted(board or await _load(project_id, tenant_id, view, pool))
                return kept.encoded
            finally:
                if not board:
                    self._make_room(project_id)

    async def require(self, project_id: UUID, pool: Pool) -> None:
        """Raises 404 if there is no such project. It waits for no new version of a kept board."""
        if not any(kept.encoded for kept in self._projects.get(project_id, {}).values()):
            await self.get(project_id, None, PublicObject, pool)

    def clear(self) -> None:
        self._projects.clear()

    def take(self, new: Stretch | None) -> None:
        if new is None:
            self.clear()
            return
        for item in new.items:
            change = item.change
            flat = new.flats.get(change.object_id)
            if flat and change.kind in (ChangeKind.STATUS, ChangeKind.TIMER):
                for (tenant_id, view), kept in self._projects.get(change.project_id, {}).items():
                    if (audience := Audience(tenant_id, change.project_id)).hears(change):
                        kept.changed[change.object_id] = shown(audience.sees(flat), view)
            else:
                for project_id in filter(None, (change.project_id, change.former_project_id)):
                    self._projects.pop(project_id, None)

    def _make_room(self, asked_for: UUID) -> None:
        """Forget what could not be loaded, and then the projects asked for longest ago."""
        sizes = {id: sum(k.size for k in views.values()) for id, views in self._projects.items()}
        if not sizes.get(asked_for):
            self._projects.pop(asked_for, None)
        excess = sum(sizes.values()) - _MAX_BYTES
        for project_id, size in sizes.items():
            if excess > 0 and project_id != asked_for:
                excess -= size
                del self._projects[project_id]


async def _load(project_id: UUID, tenant_id: UUID | None, view: View, pool: Pool) -> Board[Any]:
    async with pool.connection() as connection:
        project = await board_views.project(connection, project_id)
        flats = await api_views.on_board(connection, project_id, tenant_id) if project else []
    if project is None or (tenant_id and not flats):
        raise not_found("project", project_id)
    sections = []
    for (building, name), in_section in groupby(flats, attrgetter("building", "section")):
        floors = [
            Floor(floor, objects)
            for floor, on_floor in groupby(in_section, attrgetter("floor"))
            if (objects := [each for flat in on_floor if (each := shown(flat, view))])
        ]
        if floors:
            sections.append(Section(building, name, floors))
    # A project with nothing to show may be unannounced, and its name is then a secret too.
    name = project.name if sections or view is ObjectView else None
    return Board(project.id, name, 0, {}, sections)


def _patched(old: Encoded[Any], changed: dict[UUID, Any], view: View) -> Board[Any] | None:
    """None if a flat has come onto the board or left it. Loading costs ten times as much."""
    board = msgspec.json.decode(old.body, type=Board[view])  # type: ignore[valid-type]
    for floor in _floors(board):
        floor.objects = [changed.pop(flat.property_object_id, flat) for flat in floor.objects]
        if not all(floor.objects):
            return None
    return None if any(changed.values()) else board


def _counted(board: Board[Any]) -> Encoded[Any]:
    flats = (flat for floor in _floors(board) for flat in floor.objects)
    free = Counter(flat.kind for flat in flats if flat.status == Status.FREE)
    board.property_objects_free_count, board.free_by_kind = free.total(), dict(sorted(free.items()))
    return Encoded(board)


def _floors(board: Board[Any]) -> list[Floor[Any]]:
    return [floor for section in board.sections for floor in section.floors]
