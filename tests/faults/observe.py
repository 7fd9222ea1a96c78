"""What the fault tests look at."""

import json
from collections import defaultdict

from domain.objects.crm_events import CHESSBOARD
from domain.objects.property_object import STATUS_TOPIC


class Logs:
    """The lines that a `Telemetry` has logged so far."""

    def __init__(self, telemetry):
        self._telemetry = telemetry
        self._lines = []

    def of(self, event, **fields):
        self._lines += map(json.loads, self._telemetry.collect().logs.splitlines())
        wanted = {"Event": event, **fields}.items()
        return [line for line in self._lines if wanted <= line.items()]


async def sequences(world):
    """For each flat, the Sequence of every message on the status topic, in the topic's order."""
    found = defaultdict(list)
    for event in await world.read_json(STATUS_TOPIC):
        found[event["Payload"]["PropertyObjectId"]].append(event["Payload"]["Sequence"])
    return found


async def assert_reserved_once(world, *flats):
    published = await sequences(world)
    for flat in flats:
        row = await world.flat(flat)
        assert (row["status"], row["sequence"]) == ("Reserved", 1)
        assert set(published[str(flat)]) == {1}


async def assert_no_dead_letter(world):
    assert await world.count("dead_letters") == 0
    assert await world.read(CHESSBOARD.dlq_topic) == []
