import asyncio
import os
from contextlib import ExitStack
from pathlib import Path

import pytest

from ops.local.stack import LocalStack
from tests.support.commands import chessboard  # noqa: F401
from tests.support.databases import migrated_template, new_world, shared_stack

_SERVER_FIXTURES = {"stack", "secured"}
_FOLDERS_THAT_START_SERVERS = {"chaos", "demo", "local"}
# Otherwise one of them may begin last, and run alone.
_SLOWEST_FIRST = {
    *("chaos/test_chaos", "faults/test_outages", "demo/test_demo", "layouts/test_going_live"),
    *("service/test_acceptance", "telemetry/test_running_service", "console/test_browser"),
    *("api/test_openapi", "ordering/test_backlogs", "local/test_stack", "health/test_jobs"),
    *("simulator/test_real_lives", "simulator/test_lives", "objects/test_working_week"),
    *("compatibility/test_hand_over", "manual/test_guides"),
}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: f"{item.path.parent.name}/{item.path.stem}" not in _SLOWEST_FIRST)
    for item in items:
        # Tests that share a file's fixtures, or the secured servers, go to one worker.
        group = "secured" if "secured" in item.fixturenames else item.nodeid.partition("::")[0]
        item.add_marker(pytest.mark.xdist_group(group))
        starts_its_own = item.path.parent.name in _FOLDERS_THAT_START_SERVERS
        if starts_its_own or _SERVER_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.servers)


def pytest_xdist_setupnodes(config):
    """Parallel workers share one stack, which they find through the environment they inherit."""
    if config.option.markexpr != "not servers" and not os.environ.get("CHESSBOARD_TEST_HOME"):
        cleanup = ExitStack()
        config.add_cleanup(cleanup.close)
        os.environ["CHESSBOARD_TEST_HOME"] = str(cleanup.enter_context(shared_stack()).home)


@pytest.fixture(scope="session")
def stack():
    """A throwaway Postgres and Kafka, or those already running in CHESSBOARD_TEST_HOME."""
    if home := os.environ.get("CHESSBOARD_TEST_HOME"):
        existing = LocalStack(Path(home))
        if not existing.running:
            pytest.exit(f"No stack is running in {home}. Start it, or unset CHESSBOARD_TEST_HOME.")
        yield existing
    else:
        with shared_stack() as throwaway:
            yield throwaway


@pytest.fixture(scope="session")
def template(stack, tmp_path_factory):
    with migrated_template(stack, tmp_path_factory.mktemp("template")) as name:
        yield name


@pytest.fixture
def _world(stack, template, tmp_path):
    with new_world(stack, template, tmp_path) as world:
        yield world


@pytest.fixture
async def world(_world):
    """A fresh database with the schema, and a topic prefix of its own."""
    with _world.keeping_connections():
        yield _world
    await asyncio.sleep(0)  # Lets the loop close the sockets.
