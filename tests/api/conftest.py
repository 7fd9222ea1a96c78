import pytest

from tests.api.support import serve
from tests.support.commands import chessboard  # noqa: F401


@pytest.fixture
async def api(world):
    async with serve(world) as api:
        yield api
