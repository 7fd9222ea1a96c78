import asyncio

import pytest
from typer.testing import CliRunner

from ops.cli.main import app
from ops.service.process import environment_of
from persistence.database import Database
from tests.objects.flat import Flat


@pytest.fixture
async def database(world):
    database = Database(world.settings, "test")
    yield database
    database.close()


@pytest.fixture
async def flat(world, chessboard):
    return Flat(world, chessboard, await world.add_flat())


@pytest.fixture
def command(world):
    """Runs a command in this process. An error that `main` would explain is raised."""

    async def run(*arguments):
        return await asyncio.to_thread(
            CliRunner().invoke,
            app,
            list(map(str, arguments)),
            env=environment_of(world.settings),
            catch_exceptions=False,
        )

    return run
