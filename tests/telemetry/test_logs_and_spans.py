"""What a shard tells about its events, and what it passes on to the outgoing ones."""

import json
import os
from datetime import datetime
from uuid import uuid4

import pytest
from opentelemetry.proto.trace.v1.trace_pb2 import Status

from actors.shard.commands import Wake
from domain.objects.property_object import STATUS_TOPIC
from infra import otlp
from infra.errors import UserError
from infra.telemetry import Telemetry
from ops.monitoring.totals import Totals
from ops.service.meters import Meters
from tests.support import crm
from tests.support.world import apply
from tests.telemetry.collector import attributes, collecting

A, B = uuid4(), uuid4()
PARENT = "b7ad6b7169203331"


@pytest.fixture(autouse=True)
def _no_inherited_export(monkeypatch):
    for name in [name for name in os.environ if name.startswith("OTEL_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def collector(monkeypatch):
    with collecting() as collector:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url)
        yield collector


def traced(message, flags="01"):
    trace_id = uuid4().hex
    message.headers = [("traceparent", f"00-{trace_id}-{PARENT}-{flags}".encode())]
    message.value["CorrelationId"] = f"request {trace_id}"
    return trace_id, message


async def test_the_logs_have_the_specified_events_and_fields(world):
    world.configure(ordering="arrival")
    flat, telemetry = await world.add_flat(), Telemetry("shard-0", "info")
    shard = world.shard(telemetry=telemetry)
    first = crm.created(flat, A, 1, ReserveExpiresAt=crm.at(100))
    later = crm.created(flat, A, 2, ReserveExpiresAt=crm.at(200))
    booked = crm.confirmed(flat, A, 5, BookingExpiresAt=crm.at(300))
    foreign = crm.deal_cancelled(flat, B, 3), crm.confirmed(flat, B, 4)
    for message in (first, first, later, *foreign, booked):
        await apply(shard, message)

    lines = [json.loads(line) for line in telemetry.collect().logs.splitlines()]
    results = [line for line in lines if line["Event"] != "consumed"]
    fields = "Event", "EventType", "DealId", "FromStatus", "ToStatus"
    assert [tuple(line[field] for field in fields) for line in results] == [
        ("applied", "BookingCreatedEvent", str(A), "Free", "Reserved"),
        ("skipped-duplicate", "BookingCreatedEvent", str(A), "Reserved", None),
        ("timer-extended", "BookingCreatedEvent", str(A), "Reserved", "Reserved"),
        ("skipped-no-hold", "DealCancelledEvent", str(B), "Reserved", None),
        ("hold-mismatch", "BookingConfirmedEvent", str(B), "Reserved", None),
        ("dead-lettered", "BookingConfirmedEvent", str(B), "Reserved", None),
        ("applied", "BookingConfirmedEvent", str(A), "Reserved", "Booked"),
    ]
    assert len(lines) - len(results) == 6
    assert {line["PropertyObjectId"] for line in lines} == {str(flat)}
    timers = results[0]["ReservedUntil"], results[2]["ReservedUntil"], results[6]["BookedUntil"]
    assert list(map(datetime.fromisoformat, timers)) == [crm.at(100), crm.at(200), crm.at(300)]


async def test_trace_and_correlation_reach_the_outgoing_event_also_after_a_wait(world, collector):
    flat, unknown = await world.add_flat(), uuid4()
    causes = [
        traced(crm.created(flat, A, 1)),
        traced(crm.created(flat, B, 3)),
        traced(crm.cancelled(flat, A, 2)),
        traced(crm.created(unknown, A, 1)),
    ]
    direct, overtaker, release, early = (message for _, message in causes)
    await apply(first := world.shard(), direct, overtaker, early)
    assert await world.count("waiting_events") == 2
    await world.add_flats([unknown], adopt=False)
    # Another shard has only what Postgres kept of the waiting events.
    await apply(second := world.shard(), release, wakes=[Wake(unknown)])
    await world.create_topics()
    async with world.running():
        await world.settled()

    sent = {
        json.loads(record.value)["CorrelationId"]: dict(record.headers)["traceparent"]
        for record in await world.read(STATUS_TOPIC)
    }
    assert sent == {each.value["CorrelationId"]: each.headers[0][1] for _, each in causes}
    await first.flush_spans()
    await second.flush_spans()
    for trace_id, _ in causes[1::2]:
        decisions = [attributes(s) for s in collector.spans(trace_id) if s.name == "process"]
        assert [each["chessboard.outcome"] for each in decisions] == ["waiting", "applied"]


async def test_spans_nest_under_the_incoming_trace(world, collector):
    trace_id, message = traced(crm.created(flat := await world.add_flat(), A, 1))
    await apply(shard := world.shard(), message)
    await shard.flush_spans()

    receive, process, store = sorted(
        collector.spans(trace_id), key=lambda s: s.start_time_unix_nano
    )
    assert (receive.name, process.name, store.name) == ("receive", "process", "store")
    assert receive.parent_span_id.hex() == PARENT
    assert (process.parent_span_id, store.parent_span_id) == (receive.span_id, process.span_id)
    assert store.start_time_unix_nano < store.end_time_unix_nano <= receive.end_time_unix_nano
    assert attributes(receive)["messaging.destination.name"] == message.topic
    assert attributes(process) == {
        "chessboard.event_type": "BookingCreatedEvent",
        "chessboard.property_object_id": str(flat),
        "chessboard.deal_id": str(A),
        "chessboard.booking_id": str(message.value["Payload"]["BookingId"]),
        "chessboard.outcome": "applied",
        "chessboard.from_status": "Free",
        "chessboard.to_status": "Reserved",
    }


async def test_a_dead_letter_and_its_replay_are_in_the_same_trace(world, collector):
    world.configure(ordering="arrival")
    flat, shard = await world.add_flat(), world.shard()
    trace_id, refused = traced(crm.created(flat, B, 3))
    await apply(shard, crm.created(flat, A, 1), refused, crm.cancelled(flat, A, 2))
    (step,) = await shard.replay([refused.record()])
    await shard.flush_spans()

    failed, replayed = (span for span in collector.spans(trace_id) if span.name == "process")
    assert (failed.status.code, replayed.status.code) == (Status.STATUS_CODE_ERROR, 0)
    assert failed.status.message == "CHESSBOARD_PROPERTY_OBJECT_HOLD_MISMATCH"
    assert refused.headers[0] in step.published[0].headers


@pytest.mark.parametrize(("sampler", "fewest", "most"), [("", 0, 30), ("always_on", 300, 300)])
async def test_few_events_without_a_valid_parent_are_traced_unless_a_sampler_is_chosen(
    world, collector, monkeypatch, sampler, fewest, most
):
    monkeypatch.setenv("OTEL_TRACES_SAMPLER", sampler)
    flat = await world.add_flat()
    messages = [crm.cancelled(flat, A, n) for n in range(300)]
    for message, header in zip(messages, (None, b"\xff", b"00-nonsense"), strict=False):
        message.headers = [("traceparent", header)]
    await apply(shard := world.shard(), *messages)
    await shard.flush_spans()

    assert fewest <= sum(span.name == "receive" for span in collector.spans()) <= most


async def test_an_event_that_the_crm_did_not_sample_is_not_traced(world, collector):
    flat = await world.add_flat()
    _, unsampled = traced(crm.created(flat, A, 1), flags="00")
    trace_id, sampled = traced(crm.cancelled(flat, A, 2))
    await apply(shard := world.shard(), unsampled, sampled)
    await shard.flush_spans()

    assert {span.trace_id.hex() for span in collector.spans()} == {trace_id}


def test_nothing_is_exported_without_an_endpoint():
    assert otlp.tracer_provider() is None
    assert otlp.metric_readers(producer=None) == []


@pytest.mark.parametrize(
    ("name", "value", "paths"),
    [
        ("OTEL_SDK_DISABLED", "true", set()),
        ("OTEL_TRACES_EXPORTER", "none", {"/v1/metrics"}),
        ("OTEL_METRICS_EXPORTER", "none", {"/v1/traces"}),
    ],
)
def test_each_export_can_be_switched_off(collector, monkeypatch, name, value, paths):
    monkeypatch.setenv("OTEL_TRACES_SAMPLER", "always_on")
    monkeypatch.setenv(name, value)
    Meters(Totals(), [("chessboard_faults_total", ())]).close()
    if provider := otlp.tracer_provider():
        provider.get_tracer("test").start_span("test").end()
        provider.shutdown()

    assert {path for path, _, _ in collector.requests} == paths


def test_the_service_name_can_be_chosen(monkeypatch):
    monkeypatch.setenv("OTEL_SERVICE_NAME", "board-eu")

    assert otlp.resource().attributes["service.name"] == "board-eu"


@pytest.mark.parametrize(
    ("name", "value"), [("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc"), ("OTEL_BSP_MAX_QUEUE_SIZE", "0")]
)
def test_a_setting_that_cannot_work_is_refused_at_start_up(collector, monkeypatch, name, value):
    monkeypatch.setenv(name, value)

    with pytest.raises(UserError, match="OTEL_"):
        otlp.check_environment()
