"""The chessboard of one project."""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from aiohttp import web
from yarl import URL

from domain.state import Status
from ops.console.inputs import read_id, read_page
from ops.console.rendering import View
from persistence import board_views
from persistence.board_views import Section, Tile
from persistence.database import Database

SECTIONS_PER_PAGE = 16
TILES_PER_PAGE = 2500
WIDEST_FLOOR = 20
_FILTERS = "status", "rooms", "building", "section"


class Block(NamedTuple):
    """Objects that are drawn apart from the building: those with no floor, or too many on one."""

    section: Section
    floor: int | None
    tiles: list[Tile]


class Layout(NamedTuple):
    towers: dict[Section, dict[int, list[Tile]]]
    floors: list[int]
    """Of all the towers, top first."""
    blocks: list[Block]


class Filters:
    """Each is a parameter of the address that may be repeated. One that is not set lets all by."""

    def __init__(self, url: URL) -> None:
        self._url = url.without_query_params("page", "sections")
        self._chosen = {name: url.query.getall(name, []) for name in _FILTERS}
        if not set(self._chosen["status"]) <= set(Status):
            raise web.HTTPBadRequest(text=f"“status” must be one of {', '.join(Status)}.")
        self.are_set = any(self._chosen.values())
        self.cleared = self._url.without_query_params(*_FILTERS)

    def has(self, name: str, value: object) -> bool:
        return str(value) in self._chosen[name]

    def allows(self, name: str, value: object) -> bool:
        return not self._chosen[name] or self.has(name, value)

    def toggled(self, name: str, value: object) -> URL:
        values = sorted({*self._chosen[name]} ^ {str(value)})
        return self._url.without_query_params(name).extend_query({name: values})


async def board(request: web.Request, database: Database) -> View:
    project_id = read_id(request.match_info["id"])
    across = read_page(request, SECTIONS_PER_PAGE, "sections")
    down = read_page(request, TILES_PER_PAGE)
    filters = Filters(request.rel_url)
    async with database.connection() as connection:
        project = await board_views.project(connection, project_id)
        counts = (await board_views.status_counts(connection, [project_id]))[project_id]
        room_counts = await board_views.room_counts(connection, project_id)
        every = await board_views.sections(connection, project_id)
        chosen = [
            each
            for each in every
            if filters.allows("building", each.building) and filters.allows("section", each.name)
        ]
        sections = chosen[across.offset : across.offset + across.size]
        tiles = await board_views.tiles(
            connection, project_id, sections, limit=down.size, offset=down.offset
        )
    if not counts:
        raise web.HTTPNotFound(text=f"Project {project_id} has no objects.")
    offered = {*sections, *every[:SECTIONS_PER_PAGE]}
    return View(
        "board.html",
        {
            "project": project,
            "counts": counts,
            "filters": filters,
            "room_counts": room_counts,
            "buildings": _labels(every, offered, "building"),
            "section_names": _labels(every, offered, "name"),
            "layout": _lay_out(sections, tiles),
            "matching": {
                tile.id
                for tile in tiles
                if filters.allows("status", tile.status) and filters.allows("rooms", tile.rooms)
            },
            "across": across.among(len(chosen)),
            "down": down.among(sum(section.objects for section in sections)),
        },
    )


def _labels(every: list[Section], offered: set[Section], field: str) -> list[str]:
    """The choices of a filter, in the board's order."""
    labels = dict.fromkeys(getattr(each, field) for each in every if each in offered)
    return list(labels) if len(labels) > 1 else []


def _lay_out(sections: list[Section], tiles: list[Tile]) -> Layout:
    towers: dict[Section, dict[int, list[Tile]]] = {}
    blocks = []
    for row in _floors(sections, tiles):
        if row.floor is None or len(row.tiles) > WIDEST_FLOOR:
            blocks.append(row)
        else:
            towers.setdefault(row.section, {})[row.floor] = row.tiles
    floors = {floor for tower in towers.values() for floor in tower}
    return Layout(towers, sorted(floors, reverse=True), blocks)


def _floors(sections: list[Section], tiles: list[Tile]) -> Iterator[Block]:
    by_name = {(each.building, each.name): each for each in sections}
    for (building, name, floor), row in groupby(tiles, attrgetter("building", "section", "floor")):
        yield Block(by_name[building, name], floor, list(row))
