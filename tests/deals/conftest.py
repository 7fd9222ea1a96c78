import pytest

from infra.telemetry import Telemetry
from ops.deals.producer import Producer
from tests.objects.conftest import command, database  # noqa: F401


@pytest.fixture
def telemetry():
    return Telemetry("test", "info")


@pytest.fixture
def producer(database, telemetry):  # noqa: F811
    return Producer(database, telemetry)
