"""The chessboard of one project."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, groupby
from operator import attrgetter
from typing import NamedTuple

from aiohttp import web
from yarl import URL

from domain.objects.kind import Kind
from domain.objects.reasons import Reason
from domain.state import Status
from ops.console.inputs import read_id, read_page
from ops.console.rendering import View
from ops.objects import off_sale
from persistence.database import Database
from persistence.views import board_views, object_views
from persistence.views.board_views import Section, Sort, Tile

SECTIONS_PER_PAGE = 16
TILES_PER_PAGE = 2500
WIDEST_FLOOR = 20


class Block(NamedTuple):
    """Objects that are drawn apart: all but flats, and flats with no floor or a crowded one."""

    section: Section
    kind: str
    floor: int | None
    tiles: list[Tile]


class Grid(NamedTuple):
    towers: dict[Section, dict[int, list[Tile]]]
    floors: list[int]
    """Of all the towers, top first."""
    blocks: list[Block]


class Filters:
    """Each field of a `Sort` is a parameter of the address, and may be repeated."""

    def __init__(self, url: URL) -> None:
        self._url = url.without_query_params("page", "sections")
        self._chosen = {name: url.query.getall(name) for name in Sort._fields if name in url.query}
        for name, known in ("status", Status), ("kind", Kind):
            if not set(self._chosen.get(name, ())) <= set(known):
                raise web.HTTPBadRequest(text=f"“{name}” must be one of {', '.join(known)}.")
        self.count = sum(map(len, self._chosen.values()))
        self.cleared = self._url.without_query_params(*Sort._fields)

    def has(self, name: str, value: object) -> bool:
        return str(value) in self._chosen.get(name, ())

    def allow(self, sort: Sort, but: str | None = None) -> bool:
        return all(self.has(name, getattr(sort, name)) for name in self._chosen if name != but)

    def counts(self, sorts: Counter[Sort], name: str) -> Counter[str]:
        """What each of one filter's choices would show, given the other filters."""
        counts: Counter[str] = Counter()
        for sort, count in sorts.items():
            counts[getattr(sort, name)] += count * self.allow(sort, but=name)
        return counts

    def toggled(self, name: str, value: object) -> URL:
        values = sorted({*self._chosen.get(name, ())} ^ {str(value)})
        return self._url.without_query_params(name).extend_query({name: values})


async def board(request: web.Request, database: Database) -> View:
    project_id = read_id(request.match_info["id"])
    across = read_page(request, SECTIONS_PER_PAGE, "sections")
    down = read_page(request, TILES_PER_PAGE)
    filters = Filters(request.rel_url)
    async with database.connection() as connection:
        project = await board_views.project(connection, project_id)
        sorts = await board_views.sorts(connection, project_id)
        every = await board_views.sections(connection, project_id)
        matching = Counter({sort: count for sort, count in sorts.items() if filters.allow(sort)})
        places = {(sort.building, sort.section) for sort in matching}
        chosen = [each for each in every if each in places]
        sections = chosen[across.offset : across.offset + across.size]
        shown = [sort for sort in matching if (sort.building, sort.section) in sections]
        tiles = await board_views.tiles(
            connection, project_id, sections, shown, limit=down.size, offset=down.offset
        )
        hidden_ids = [tile.id for tile in tiles if tile.status == Status.HIDDEN]
        hidden = await object_views.several(connection, hidden_ids) if hidden_ids else []
    if not sorts:
        raise web.HTTPNotFound(text=f"Project {project_id} has no objects.")
    whys = {flat.property_object_id: off_sale.explained(flat) for flat in hidden}
    every_why = chain.from_iterable(whys.values())
    offered = [each for each in every if each in {*sections, *every[:SECTIONS_PER_PAGE]}]
    return View(
        "board.html",
        {
            "project": project,
            "total": sorts.total(),
            "matching": matching.total(),
            "filters": filters,
            "counts": {name: filters.counts(sorts, name) for name in Sort._fields},
            "buildings": list(dict.fromkeys(each.building for each in offered)),
            "section_names": list(dict.fromkeys(each.name for each in offered)),
            "off_sale": whys,
            "is_project_hidden": any(why.reason == Reason.PROJECT_HIDE for why in every_why),
            "layout": _lay_out(tiles),
            "across": across.among(len(chosen)),
            "down": down.among(sum(matching[sort] for sort in shown)),
        },
        within=project_id,
    )


def _lay_out(tiles: Sequence[Tile]) -> Grid:
    towers: dict[Section, dict[int, list[Tile]]] = {}
    blocks = []
    by_floor = groupby(tiles, attrgetter("building", "section", "kind", "floor"))
    for (building, name, kind, floor), alike in by_floor:
        section, row = Section(building, name), list(alike)
        if kind != Kind.FLAT or floor is None or len(row) > WIDEST_FLOOR:
            blocks.append(Block(section, kind, floor, row))
        else:
            towers.setdefault(section, {})[floor] = row
    floors = {floor for tower in towers.values() for floor in tower}
    blocks.sort(key=lambda block: list(Kind).index(Kind(block.kind)))
    return Grid(towers, sorted(floors, reverse=True), blocks)
