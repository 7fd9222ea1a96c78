import pytest

from tests.api.support import serve


@pytest.fixture
async def api(world):
    async with serve(world) as api:
        yield api
