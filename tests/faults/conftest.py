import asyncio

import pytest

from tests.faults.secured import secured_stack
from tests.support.databases import migrated_template, new_world


@pytest.fixture(scope="package")
def secured():
    """Servers that these tests may stop. They also have TLS, SASL and an authorizer."""
    with secured_stack() as servers:
        yield servers


@pytest.fixture(scope="package")
def own_template(secured, tmp_path_factory):
    with migrated_template(secured.stack, tmp_path_factory.mktemp("own")) as name:
        yield name


@pytest.fixture
def _own_world(secured, own_template, tmp_path):
    with new_world(secured.stack, own_template, tmp_path) as world:
        yield world
        secured.stack.up()  # A failed test may have left a server down.


@pytest.fixture
async def own_world(_own_world):
    """Like `world`, on the servers of `secured`."""
    yield _own_world
    _own_world.close()
    await asyncio.sleep(0)
