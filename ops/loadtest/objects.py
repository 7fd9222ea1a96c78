"""The objects that a run's events are about."""

from domain.state import FREE
from infra.settings import Settings
from ops.editor import Editor
from ops.loadtest.ids import Ids
from ops.objects.importing import ObjectRow, import_objects
from ops.servers.backends import open_database

_OBJECTS_PER_PROJECT = 1000


async def add_objects(settings: Settings, ids: Ids, count: int) -> None:
    projects = [ids.projects[number] for number in range(count // _OBJECTS_PER_PROJECT + 1)]
    rows = (
        ObjectRow(
            ids.objects[number], ids.tenant, projects[number // _OBJECTS_PER_PROJECT], status=FREE
        )
        for number in range(count)
    )
    async with open_database(settings) as database:
        await import_objects(database, rows, Editor("loadtest"))
