import pytest

from persistence.database import Database


@pytest.fixture
async def database(world):
    database = Database(world.settings, "test")
    yield database
    database.close()
