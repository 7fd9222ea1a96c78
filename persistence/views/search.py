"""Finding objects by what a person was told: a number, a project's name, or some id.

An event's ids have no index, since each would make every event's write dearer.
"""

import re
import time
from datetime import datetime, timedelta
from functools import cache
from itertools import pairwise
from typing import NamedTuple
from uuid import UUID

from domain.objects import labels
from domain.objects.crm_events import CHESSBOARD
from infra.clock import utc_now
from persistence.database import Connection
from persistence.views import object_views
from persistence.views.object_views import ObjectView

MAX_TEXT_CHARS = 200

_A_PLACE = re.compile(r"^\d{1,5}\w?$|[\s№а-яё]", re.IGNORECASE)
"""Too unlike a correlation id to be worth reading the history for in a hurry."""
_FIRST_WINDOW = timedelta(hours=1)
_LAST_WINDOW = timedelta(days=730)


class Found(NamedTuple):
    objects: list[ObjectView]
    never_imported: list[UUID]
    """The objects that matching events name, but that are not stored."""
    searched_since: datetime | None
    """Set if time ran out before the older history was read."""
    is_elsewhere: bool
    """The project that was to be searched has no such label, and these are other projects'."""


async def find(
    connection: Connection,
    text: str,
    *,
    within: UUID | None = None,
    limit: int | None = None,
    budget_s: float | None = None,
) -> Found:
    """A label is looked for in the project `within` first. An id means the same everywhere.

    `budget_s` is roughly how long the history may be read for.
    """
    text, since, is_elsewhere = text.strip(), None, False
    if guid := _guid(text):
        ids = await _by_id(connection, guid, limit)
    else:
        ids = await _by_label(connection, text, within, limit)
        if within and not ids:
            ids = await _by_label(connection, text, None, limit)
            is_elsewhere = bool(ids)
    # A deal that holds one flat may have held others, so only a label or own id ends the search.
    if not ids and (budget_s is None or not _A_PLACE.search(text)):
        ids, since = await _by_event(connection, text, guid, budget_s)
    objects = await object_views.several(connection, ids)
    unknown = ids - {each.property_object_id for each in objects}
    return Found(objects[:limit], sorted(unknown)[:limit], since, is_elsewhere)


def _guid(text: str) -> UUID | None:
    try:
        return UUID(text)
    except ValueError:
        return None


async def _by_id(connection: Connection, guid: UUID, limit: int | None) -> set[UUID]:
    rows = await connection.fetch(
        "select id from objects where id = $1 or project_id = $1 and archived_at is null limit $2",
        guid,
        limit,
    )
    return {row[0] for row in rows}


async def _by_label(
    connection: Connection, text: str, within: UUID | None, limit: int | None
) -> set[UUID]:
    readings, names = list(labels.readings(text)), await project_names(connection)
    rows = await connection.fetch(
        """
        select objects.id, reading - 1, project_id, name, building, section, floor::text
        from unnest($1::text[]) with ordinality as wanted (number, reading), lateral (
            select * from objects
            where number collate label = wanted.number and archived_at is null
              and ($3::uuid is null or project_id = $3)
            limit $2
        ) as objects
        join projects on projects.id = project_id
        """,
        [each.number for each in readings],
        None if any(each.rest for each in readings) else limit,
        within,
    )
    named = cache(lambda words: labels.named(words, names))
    ids = set()
    for object_id, index, project_id, *parts in rows:
        reading, place = readings[index], labels.Place(*parts)
        if reading.fits(place):
            # A name that only resembles the words gives way to one that has them.
            meant = named(_words_for_project(reading, place))
            if project_id in meant or not meant:
                ids.add(object_id)
    if ids and text.isdecimal():
        return ids
    rows = await connection.fetch(
        "select id from objects where project_id = any($1) and archived_at is null limit $2",
        [each for each in labels.resembling(text, names) if within in (None, each)],
        limit,
    )
    return ids | {row[0] for row in rows}


def _words_for_project(reading: labels.Reading, place: labels.Place) -> str:
    """Those that fit the place by its project's name."""
    nameless, in_name = place._replace(project=None), set(pairwise(labels.words(place.project)))
    return " ".join(
        pair[1]
        for pair in reading.rest
        if pair in in_name or not reading._replace(rest=[pair]).fits(nameless)
    )


async def project_names(connection: Connection) -> dict[UUID, str]:
    rows = await connection.fetch(
        "select id, name from projects where name is not null order by name collate label, id"
    )
    return {row[0]: row[1] for row in rows}


async def _by_event(
    connection: Connection, text: str, guid: UUID | None, budget_s: float | None
) -> tuple[set[UUID], datetime | None]:
    """Reads the history newest first, in windows that double, until the budget is spent."""
    holding = await connection.fetch("select id from objects where hold_deal_id = $1", guid)
    ids: set[UUID] = {row[0] for row in holding}
    started, now, window = time.monotonic(), utc_now(), _FIRST_WINDOW
    until: datetime | None = None
    while True:
        since = now - window if budget_s is not None and window < _LAST_WINDOW else None
        rows = await connection.fetch(
            """
            select distinct entity_id from history
            where recorded_at >= coalesce($1::timestamptz, '-infinity')
              and recorded_at < coalesce($2::timestamptz, 'infinity') and consumer = $3
              and (correlation_id in ($4, $5::uuid::text)
                   or $5 in (entity_id, deal_id, booking_id, message_id, published_id))
            """,
            *(since, until, CHESSBOARD.name, text, guid),
        )
        ids |= {row[0] for row in rows}
        if since is None or time.monotonic() - started > (budget_s or 0):
            return ids, since
        until, window = since, window * 2
