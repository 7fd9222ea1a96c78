"""The log of changes as a reader gets it: its own part, each change with the object as it is."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple, TypeAlias
from uuid import UUID

from domain.changes import Change, ChangeKind
from domain.state import Status
from domain.wire.envelope import Wire
from persistence.database import Connection
from persistence.events import change_log
from persistence.events.change_log import Cursor, Item
from persistence.views.object_views import OBJECTS, ObjectView, as_seen_by, view_of

Flats: TypeAlias = dict[UUID, ObjectView]

_READ_AT_ONCE = 2000


class FeedItem(Wire):
    """`Object` is as it is now, or null if it is archived or no longer this reader's."""

    property_object_id: UUID
    at: datetime
    kind: ChangeKind
    from_status: Status | None = None
    to_status: Status | None = None
    sequence: int | None = None
    implied: bool | None = None
    object: ObjectView | None = None


class Audience(NamedTuple):
    """The one tenant and the one project that a reader is limited to, if it is."""

    tenant_id: UUID | None = None
    project_id: UUID | None = None

    def hears(self, change: Change) -> bool:
        return self._has(change.tenant_id, change.project_id) or (
            change.kind is ChangeKind.MOVED
            and self._has(change.former_tenant_id, change.former_project_id)
        )

    def sees(self, flat: ObjectView | None) -> ObjectView | None:
        is_its = flat and not flat.archived_at and self._has(flat.tenant_id, flat.project_id)
        return as_seen_by(self.tenant_id, flat) if flat and is_its else None

    def _has(self, tenant_id: UUID | None, project_id: UUID | None) -> bool:
        tenant, project = self
        return (not project or project == project_id) and (not tenant or tenant == tenant_id)


class Stretch(NamedTuple):
    items: list[Item]
    flats: Flats
    """Read after the items, so none is older than its change."""
    next: Cursor
    has_more: bool

    def first(self, count: int) -> "Stretch":
        if count >= len(self.items):
            return self
        return Stretch(self.items[:count], self.flats, self.items[count - 1].cursor, True)

    def shown_to(self, audience: Audience) -> list[FeedItem]:
        return [
            _shown(each, audience.sees(self.flats.get(each.change.object_id)))
            for each in self.items
        ]


async def read(
    connection: Connection, after: Cursor, audience: Audience, limit: int, *, searched: int
) -> Stretch:
    """It gives up once it has `searched` that many changes. Raises `CursorGoneError`."""
    heard: list[Item] = []
    size, has_more = limit, True
    while has_more and len(heard) < limit and searched > 0:
        page = await change_log.read(connection, after, size)
        heard += (item for item in page.items if audience.hears(item.change))
        after, has_more, searched = page.next, len(page.items) == size, searched - size
        size = _READ_AT_ONCE
    if len(heard) > limit:
        heard, after, has_more = heard[:limit], heard[limit - 1].cursor, True
    flats = await flats_of(connection, (item.change.object_id for item in heard))
    return Stretch(heard, flats, after, has_more)


async def flats_of(connection: Connection, ids: Iterable[UUID]) -> Flats:
    if not (wanted := set(ids)):
        return {}
    rows = await connection.fetch(f"{OBJECTS} where objects.id = any($1)", wanted)
    return {row[0]: view_of(row) for row in rows}


def _shown(item: Item, flat: ObjectView | None) -> FeedItem:
    change = item.change
    is_status = change.kind is ChangeKind.STATUS
    return FeedItem(
        change.object_id,
        item.at,
        change.kind,
        change.from_status if is_status else None,
        change.to_status,
        change.sequence,
        item.implied if is_status else None,
        flat,
    )
