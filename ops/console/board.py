"""The chessboard of one project."""

from collections import defaultdict

from aiohttp import web

from ops.console.inputs import read_id, read_page
from ops.console.rendering import View
from persistence import board_views
from persistence.board_views import Tile
from persistence.database import Database

SECTIONS_PER_PAGE = 6
TILES_PER_PAGE = 1000


async def board(request: web.Request, database: Database) -> View:
    project_id = read_id(request.match_info["id"])
    across = read_page(request, SECTIONS_PER_PAGE, "sections")
    down = read_page(request, TILES_PER_PAGE)
    async with database.connection() as connection:
        counts = (await board_views.status_counts(connection, [project_id]))[project_id]
        sections, section_count = await board_views.sections(
            connection, project_id, limit=across.size, offset=across.offset
        )
        tiles = await board_views.tiles(
            connection, project_id, [s.name for s in sections], limit=down.size, offset=down.offset
        )
    if not counts:
        raise web.HTTPNotFound(text=f"Project {project_id} has no objects.")
    return View(
        "board.html",
        {
            "project_id": project_id,
            "counts": counts,
            "sections": sections,
            "floors": _by_floor_and_section(tiles),
            "across": across.among(section_count),
            "down": down.among(sum(section.objects for section in sections)),
        },
    )


def _by_floor_and_section(tiles: list[Tile]) -> dict[int | None, dict[str, list[Tile]]]:
    floors: dict[int | None, dict[str, list[Tile]]] = defaultdict(lambda: defaultdict(list))
    for tile in tiles:
        floors[tile.floor][tile.section].append(tile)
    return floors
