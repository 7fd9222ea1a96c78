import pytest

from tests.compatibility import release
from tests.support.databases import new_world


@pytest.fixture
def _world(stack, tmp_path):
    """Here `world` starts with no schema at all."""
    with new_world(stack, "template0", tmp_path) as world:
        yield world


@pytest.fixture(params=release.VERSIONS)
def version(request):
    return request.param


@pytest.fixture
async def released_data(world, version):
    """Fills `world` with the database that a release wrote."""
    connection = await world.connect()
    try:
        await connection.execute(release.recording(version, "database.sql").read_text("utf-8"))
    finally:
        await connection.close()
