import pytest

from tests.compatibility import release
from tests.support.commands import chessboard
from tests.support.databases import new_world

__all__ = ["chessboard"]


@pytest.fixture
def _world(stack, tmp_path):
    """Here `world` starts with no schema at all."""
    with new_world(stack, "template0", tmp_path) as world:
        yield world


@pytest.fixture
async def released_data(world):
    """Fills `world` with the database that the release wrote."""
    connection = await world.connect()
    try:
        await connection.execute(release.DUMP.read_text(encoding="utf-8"))
    finally:
        await connection.close()
    await world.create_topics(*release.CONSUMERS)
