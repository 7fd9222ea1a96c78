import pytest

from tests.console.support import serve
from tests.support.commands import chessboard  # noqa: F401


@pytest.fixture
async def site(world):
    async with serve(world.settings) as site:
        yield site
