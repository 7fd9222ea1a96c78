"""What readers get in an output layout."""

import json
from uuid import uuid4

import pytest
from cloudevents.core.bindings.kafka import KafkaMessage, from_kafka_event

from actors.relay.forms import packer_for
from domain.objects.crm_events import CHESSBOARD
from domain.wire.layout import Layout
from domain.wire.messages import Record
from domain.wire.packing import Packer
from infra.layouts import presets
from infra.settings import Settings
from tests.support import crm
from tests.support.buses import sent_by

EVENT = crm.created(uuid4(), uuid4(), 0.25)
EVENT.value["CorrelationId"] = "заказ 7"
OURS = json.loads(EVENT.encoded)
OWN = Layout(
    payload="value.body.json",
    message_id="value.meta.id",
    created_at="value.meta.at",
    version="header.v",
    correlation_id="header.flow",
    framing="schema-registry",
    schema_id=258,
    timezone="Asia/Yekaterinburg",
    time_format="%d.%m.%Y %H:%M:%S.%f",
    payload_is_text=True,
)


def packed(layout):
    return Packer(layout, EVENT.topic).pack(EVENT.encoded, [("traceparent", b"kept")])


@pytest.mark.parametrize("layout", [*presets().values(), OWN], ids=[*presets(), "own"])
def test_what_is_written_in_a_layout_reads_back_in_it(layout):
    written, clean = packed(layout), CHESSBOARD.read(EVENT.record())
    event = CHESSBOARD.in_layout(layout).read(Record(EVENT.topic, 0, 0, None, *written))
    # CAP's time has no fraction.
    time = (
        clean.created_at.replace(microsecond=0) if layout is presets()["cap"] else clean.created_at
    )
    assert (event.message_id, event.created_at) == (clean.message_id, time)
    assert (event.payload, event.cautions) == (clean.payload, ())
    assert event.correlation_id == (layout.correlation_id and "заказ 7")
    assert ("traceparent", b"kept") in written.headers


def test_a_frame_carries_the_schemas_id():
    assert packed(OWN).value.startswith(b"\0\0\0\1\2{")


def test_wolverine_gets_its_own_form_of_time():
    assert dict(sent_by("wolverine", EVENT).headers).items() <= set(
        packed(presets()["wolverine"]).headers
    )


@pytest.mark.parametrize("preset", ["cloudevents", "cloudevents-binary"])
def test_the_official_sdk_reads_our_cloudevents(preset):
    value, headers, _ = packed(presets()[preset])
    event = from_kafka_event(KafkaMessage(dict(headers), None, value))
    assert (event.get_id(), event.get_type()) == (OURS["MessageId"], EVENT.topic)
    assert (event.get_time(), event.get_data()) == (EVENT.value["CreatedAt"], OURS["Payload"])
    assert event.get_extension("correlationid") == "заказ 7"
    assert event.get_extension("traceparent") == "kept"


def test_dead_letters_go_as_they_came_and_the_crms_topics_in_the_layout_that_we_read():
    settings = Settings(layout="masstransit-envelope", output_layout="cloudevents")

    def keys(topic):
        return json.loads(packer_for(topic, settings).pack(EVENT.encoded, []).value)

    assert packer_for(CHESSBOARD.dlq_topic, settings) is None
    assert "data" in keys(CHESSBOARD.output_topic)
    assert "message" in keys("pin.crm.deal-completed.v1")
