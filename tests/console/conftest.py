import pytest

from tests.console.support import serve


@pytest.fixture
async def site(world):
    async with serve(world.settings) as site:
        yield site
