"""What each bus really sends, beyond its plainest record."""

import json
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import msgspec
import pytest
from cloudevents.core.bindings.kafka import to_binary_event, to_structured_event
from cloudevents.core.v1.event import CloudEvent

from domain.objects.crm_events import CHESSBOARD
from domain.wire.envelope import InvalidEventError
from domain.wire.messages import Record
from infra.layouts import presets
from tests.support import crm

BOOKED = crm.created(uuid4(), uuid4(), 0)
CLEAN = CHESSBOARD.read(BOOKED.record())
BODY = json.loads(BOOKED.encoded)["Payload"]
AT = datetime(2026, 3, 2, 7, 4, 5, tzinfo=UTC)
SENT = AT + timedelta(minutes=20)
TRACE = "00-" + "a1" * 16 + "-" + "b2" * 8 + "-01"


def record(value, headers, sent=SENT):
    value = value if isinstance(value, bytes) else json.dumps(value).encode()
    headers = [(k, v if isinstance(v, bytes) else v.encode()) for k, v in headers.items()]
    return Record(BOOKED.topic, 0, 0, None, value, headers, int(sent.timestamp() * 1000))


def read(preset, value, headers, sent=SENT, **changes):
    consumer = CHESSBOARD.in_layout(msgspec.structs.replace(presets()[preset], **changes))
    event = consumer.read(given := record(value, headers, sent))
    assert consumer.address(given) == (event.entity_id, event.created_at)
    assert CHESSBOARD.reread(event.record) == event
    return event


@pytest.mark.parametrize(
    "number",
    [1772435045.25, 1772435045250, 1772435045250000, 1772435045250000999, "1772435045250"],
)
def test_an_epoch_number_is_read_in_any_unit(number):
    time, body = AT.replace(microsecond=250_000), BODY | {"ReserveExpiresAt": number}
    assert read("debezium", body, {"id": "1"}).payload.reserve_expires_at == time
    assert read("pin", json.loads(BOOKED.encoded) | {"CreatedAt": number}, {}).created_at == time
    assert (
        read("cloudevents-binary", BODY, {"ce_id": "1", "ce_time": str(number)}).created_at == time
    )


@pytest.mark.parametrize("number", [0, -1, 20514, 20260302, 20260302070405, 639080318450000000])
def test_a_number_that_is_no_plausible_date_is_refused(number):
    with pytest.raises(InvalidEventError, match="ReserveExpiresAt"):
        read("debezium", BODY | {"ReserveExpiresAt": number}, {"id": "1"})


@pytest.mark.parametrize("payload", [BODY, json.dumps(BODY)], ids=["expanded", "text"])
def test_debezium_is_read_with_columns_beside_the_payload(payload):
    row = {"payload": payload, "eventType": "BookingCreated"}
    for value in (row, {"schema": {"type": "struct"}, "payload": row}):
        assert read("debezium", value, {"id": "1"}).payload == CLEAN.payload


@pytest.mark.parametrize(
    "text",
    [
        "03/02/2026 10:04:05",
        "02.03.2026 10:04:05",
        "3/2/2026 10:04:05\u202fAM",
        "02.03.2026 9:04:05 +02:00",
        "2026/3/2 15:04:05 +08:00",
    ],
)
def test_a_cap_event_keeps_its_own_time_through_a_retry(text):
    headers = {"cap-msg-id": "1", "cap-senttime": text}
    assert read("cap", BODY, headers, timezone="Europe/Moscow").created_at == AT


def test_a_letter_that_an_earlier_cap_preset_read_is_read_as_it_was():
    stamp = (
        b'{"payload":"value","message_id":"header.cap-msg-id","created_at":"timestamp",'
        b'"message_id_is_text":true,"constants":{"header.cap-msg-name":"{topic}"}}'
    )
    stored = record(BODY, {"cap-msg-id": "1", "cap-senttime": "03/02/2026 10:04:05"})
    consumer = CHESSBOARD.in_layout(presets()["cap"])
    event = consumer.reread(msgspec.structs.replace(stored, layout=stamp))
    assert (event.created_at, event.message_id) == (SENT, consumer.read(stored).message_id)


def test_wolverines_time_may_be_iso():
    headers = {"id": str(uuid4()), "sent-at": "2026-03-02T10:04:05.0000000+03:00"}
    assert read("wolverine", BODY, headers).created_at == AT


def test_raw_json_is_dated_by_kafka_and_is_a_duplicate_only_of_the_same_send():
    first, again, later = (read("wolverine", BODY, {}, sent) for sent in (AT, AT, SENT))
    assert (first.payload, first.created_at) == (CLEAN.payload, AT)
    assert first.message_id == again.message_id != later.message_id


@pytest.mark.parametrize("preset", ["cloudevents", "cloudevents-binary"])
class TestCloudEvents:
    def sent(self, preset, mode, **attributes):
        attributes = {"id": "1", "source": "/crm/a", "type": "booked", "time": AT} | attributes
        message = mode(CloudEvent(attributes | {"datacontenttype": "application/json"}, BODY))
        return read(preset, message.value, message.headers)

    def test_either_mode_is_read_with_its_trace(self, preset):
        for mode in (to_structured_event, to_binary_event):
            event = self.sent(preset, mode, traceparent=TRACE, tracestate="a=b")
            assert (event.payload, event.created_at) == (CLEAN.payload, AT)
            assert event.trace_headers == [("traceparent", TRACE.encode()), ("tracestate", b"a=b")]

    def test_an_id_is_unique_only_with_its_source(self, preset):
        structured, binary = (self.sent(preset, m) for m in (to_structured_event, to_binary_event))
        other = self.sent(preset, to_binary_event, source="/crm/b")
        assert structured.message_id == binary.message_id != other.message_id

    def test_the_time_is_optional(self, preset):
        assert read(preset, {"id": "1", "source": "/a", "data": BODY}, {}).created_at == SENT
        assert read(preset, BODY, {"ce_id": "1", "ce_source": "/a"}).created_at == SENT
