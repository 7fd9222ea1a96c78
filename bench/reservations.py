"""Boards, and a steady flow of events that reserves their flats one by one."""

import asyncio
import time
from uuid import uuid4

import msgspec

from domain.objects.crm_events import BookingCreated
from domain.state import FREE
from domain.wire.envelope import Envelope
from infra import kafka
from infra.clock import utc_now
from infra.settings import Settings
from ops.editor import Editor
from ops.loadtest.ids import Ids
from ops.objects.importing import ObjectRow, import_objects
from ops.servers.backends import open_database


async def add_boards(settings: Settings, boards: int, flats: int) -> Ids:
    """Flat `n` is on board `n % boards`."""
    ids = Ids()
    rows = (
        ObjectRow(ids.objects[n], ids.tenant, ids.projects[n % boards], status=FREE)
        for n in range(flats)
    )
    async with open_database(settings) as database:
        await import_objects(database, rows, Editor("bench"))
    return ids


async def reserve(settings: Settings, ids: Ids, flats: int, rate: float) -> float:
    """Gives the time at which the first event was due."""
    async with kafka.producer(settings) as producer:
        topic, started = settings.kafka_prefix + BookingCreated.topic, time.perf_counter()
        for number in range(flats):
            await asyncio.sleep(started + number / rate - time.perf_counter())
            deal = uuid4()
            about = {"PropertyObjectId": ids.objects[number], "TenantId": ids.tenant}
            hold = {"DealId": deal, "BookingId": deal, "ReserveExpiresAt": "2999-01-01T00:00:00Z"}
            envelope = Envelope(
                message_id=uuid4(),
                created_at=utc_now(),
                aggregate_id=deal,
                aggregate_type="Booking",
                payload=about | hold,
            )
            await producer.send(topic, msgspec.json.encode(envelope))
    return started
