"""Every layout gives the event that our own envelope does."""

import json
from datetime import UTC, datetime
from uuid import uuid4

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from domain.deals.events import NOTIFICATIONS
from domain.objects.crm_events import CHESSBOARD
from domain.wire.envelope import InvalidEventError
from domain.wire.layout import PIN, Layout
from domain.wire.messages import Record
from domain.wire.time_format import time_parser
from infra.layouts import presets, reading
from infra.settings import Settings
from tests.support import crm
from tests.support.buses import STYLES, Stamped, sent_by, spelled

FLAT, DEAL, USER = uuid4(), uuid4(), uuid4()
BOOKED = crm.created(FLAT, DEAL, 0.25)
BOOKED.value["CorrelationId"] = "заказ 7"
CLEAN = CHESSBOARD.read(BOOKED.record())
BODY = json.loads(BOOKED.encoded)["Payload"]
AT = "2026-03-02T10:00:00"
OWN = {"payload": "value.data", "message_id": "header.x-id", "created_at": "value.meta.occurredAt"}


def read(layout, message, consumer=CHESSBOARD):
    return consumer.in_layout(presets().get(layout) or PIN).read(message.record())


def read_own(value, headers=(), prefix=b"", **keys):
    headers = [("x-id", str(CLEAN.message_id).encode()), *headers]
    message = crm.Message(BOOKED.topic, prefix + json.dumps(value).encode(), headers)
    return CHESSBOARD.in_layout(Layout(**OWN | keys)).read(message.record())


@pytest.mark.parametrize("bus", presets())
def test_a_preset_reads_its_bus_in_key_styles_that_alternate(bus):
    consumer = CHESSBOARD.in_layout(presets()[bus])
    for style in [*STYLES] * 2:
        record = sent_by(bus, BOOKED, style).record()
        event = consumer.read(record)
        assert (event.payload, event.created_at) == (CLEAN.payload, CLEAN.created_at)
        assert event.cautions == ()
        assert event.correlation_id == (None if bus == "debezium" else "заказ 7")
        assert event.message_id == CLEAN.message_id or bus == "cap"
        assert consumer.address(record) == (FLAT, CLEAN.created_at)


def test_an_id_that_is_no_guid_becomes_the_same_guid_in_every_release():
    def id_of(text):
        message = sent_by("cap", BOOKED)
        message.headers = [("cap-msg-id", text)]
        return str(read("cap", message).message_id)

    assert id_of(b"1898765432109876543") == "19bcb8b6-2763-7933-e3f0-c3acddd95301"
    assert id_of(b"1898765432109876544") != id_of(b"1898765432109876543")


@pytest.mark.parametrize(
    "value", [BODY, {"schema": {}, "payload": json.dumps(BODY)}, {"payload": BODY, "schema": {}}]
)
def test_debezium_is_read_expanded_and_beside_a_schema(value):
    message = sent_by("debezium", BOOKED)
    message.value = value
    assert read("debezium", message).payload == CLEAN.payload


def test_a_users_layout_may_have_framing_nested_parts_and_a_zone():
    value = {
        "meta": {"occurredAt": AT, "schemaVersion": 2},
        "data": BODY | {"ReserveExpiresAt": "2026-03-02T12:00:00"},
    }
    event = read_own(
        value,
        [("X-Correlation", b"flow")],
        b"\0\0\0\0\7",
        framing="schema-registry",
        timezone="Europe/Moscow",
        version="value.meta.schemaVersion",
        correlation_id="header.x-correlation",
    )
    assert event.created_at == datetime(2026, 3, 2, 7, tzinfo=UTC)
    assert event.payload.reserve_expires_at == datetime(2026, 3, 2, 9, tzinfo=UTC)
    assert (event.correlation_id, event.cautions) == ("flow", ("contract-version",))


def test_a_part_may_be_one_of_the_payloads_own_fields():
    event = read_own(
        {"data": BODY}, created_at="value.data.reserveExpiresAt", message_id="value.data.BookingId"
    )
    assert event.created_at == CLEAN.payload.reserve_expires_at
    assert str(event.message_id) == BODY["BookingId"]


@pytest.mark.parametrize("spell", [str.upper, str.lower, *STYLES.values()])
def test_an_optional_key_in_another_case_than_the_rest_is_kept(spell):
    message = crm.cancelled(FLAT, DEAL, 0, **{spell("CancelReason"): "передумал"})
    message.value[spell("CorrelationId")] = "flow"
    message.value[spell("Version")] = message.value.pop("Version")
    event = read("pin", message)
    assert event.payload.log_fields() == {"CancelReason": "передумал"}
    assert (event.correlation_id, event.cautions) == ("flow", ())


@pytest.mark.parametrize("times", [1, 70])
def test_what_a_decoder_has_learned_never_changes_a_result(times):
    consumer = CHESSBOARD.in_layout(PIN)
    for key in ["CancelReason", "Other", "cancel_reason", "CANCELREASON", "CancelReason"]:
        message = crm.cancelled(FLAT, DEAL, 0)
        message.value["Payload"].pop("CancelReason", None)
        message.value["Payload"] |= (
            {key: "передумал", 'odd "key"': 1} if times == 1 else {key: "передумал"}
        )
        reasons = {
            consumer.read(message.record()).payload.log_fields()["CancelReason"]
            for _ in range(times)
        }
        assert reasons == {None if key == "Other" else "передумал"}


def test_an_optional_branch_in_another_case_is_kept():
    value = {"data": BODY, "meta": {"occurredAt": f"{AT}Z"}, "Trace": {"flow": "7"}}
    assert read_own(value, correlation_id="value.trace.flow").correlation_id == "7"


def with_headers(bus, **headers):
    message = sent_by(bus, BOOKED)
    message.headers = list((dict(message.headers) | headers).items())
    return message


@pytest.mark.parametrize(
    ("layout", "message", "cause"),
    [
        ("pin", crm.Message(BOOKED.topic, b"\0\0\0\0\1" + BOOKED.encoded), "Schema Registry"),
        ("pin", crm.Message(BOOKED.topic, BOOKED.encoded.decode().encode("utf-16")), "UTF-16"),
        ("pin", sent_by("debezium", BOOKED), "payload_is_text"),
        ("pin", sent_by("cloudevents", BOOKED), "MessageId"),
        ("masstransit", sent_by("cap", BOOKED), "header `MessageId` is missing"),
        ("debezium", with_headers("debezium", id=None), "header `id` is missing"),
        ("wolverine", with_headers("wolverine", id=b'4242"'), "message_id_is_text"),
        ("wolverine", with_headers("wolverine", **{"sent-at": b"4242"}), "time_format"),
        ("cloudevents-binary", with_headers("cloudevents-binary", ce_id=b""), "not an id"),
        ("cloudevents-binary", with_headers("cloudevents-binary", ce_time=AT.encode()), "offset"),
        ("cap", Stamped(BOOKED.topic, BODY, [("cap-msg-id", b"1")], None, -1), "timestamp"),
    ],
)
def test_a_refusal_says_what_it_saw_and_no_value(layout, message, cause):
    with pytest.raises(InvalidEventError, match=cause) as refusal:
        read(layout, message)
    assert "4242" not in str(refusal.value)


def test_a_record_with_a_bad_time_still_names_its_flat():
    message = with_headers("wolverine", **{"sent-at": b"soon"})
    assert CHESSBOARD.in_layout(presets()["wolverine"]).address(message.record()) == (FLAT, None)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.sampled_from(list(presets())), st.integers(0, 600), st.binary(max_size=3), st.booleans())
def test_a_damaged_record_is_read_or_refused_and_nothing_else(bus, at, junk, in_headers):
    def damaged(text):
        return text[: at % len(text)] + junk + text[at % len(text) + 1 :]

    message, consumer = sent_by(bus, BOOKED), CONSUMERS[bus]
    if in_headers:
        message.headers = [(name, damaged(value)) for name, value in message.headers]
    else:
        message.value = damaged(message.value)
    address = consumer.address(message.record())
    try:
        event = consumer.read(message.record())
    except InvalidEventError:
        return
    assert address == (event.entity_id, event.created_at)


CONSUMERS = {name: CHESSBOARD.in_layout(layout) for name, layout in presets().items()}


@pytest.mark.parametrize("pattern", ["%d.%m.%Y %H:%M:%S %z", "%Y%m%dT%H%M%S.%f%z", "%c %z"])
def test_a_time_format_means_what_it_does_to_strptime(pattern):
    text = datetime.fromisoformat("2026-03-02T10:04:05.25+03:00").strftime(pattern)
    assert time_parser([pattern])(text) == datetime.strptime(text, pattern)  # noqa: DTZ007


@pytest.mark.parametrize(("then", "now"), [("pin", "cap"), ("cap", "pin"), ("cap", "wolverine")])
def test_a_stored_event_is_read_by_the_layout_of_its_day(then, now):
    event = read(then, sent_by(then, BOOKED))
    stored = msgspec.msgpack.decode(msgspec.msgpack.encode(event.record), type=Record)
    assert CONSUMERS[now].reread(stored) == event


def members(*roles):
    people = [{"UserId": USER, "Role": role} for role in roles]
    return crm.message("deal-created", 0, {"DealId": DEAL, "TenantId": USER, "Members": people})


@pytest.mark.parametrize("style", STYLES)
def test_a_role_is_known_in_any_case_and_by_the_number_that_the_layout_gives_it(style):
    layout = msgspec.structs.replace(PIN, enums={"Role": {"Agent": 0, "Investor": 1}})
    message = members(1, "0", "sellManager", "SELL_MANAGER")
    message.value = spelled(message.value, style)
    event = NOTIFICATIONS.in_layout(layout).read(message.record())
    roles = [member.role for member in event.payload.members]
    assert (roles, event.cautions) == (["Investor", "Agent", "SellManager", "SellManager"], ())


def test_a_roles_number_is_never_guessed():
    event = read("pin", members(0), NOTIFICATIONS)
    assert (event.payload.members[0].role, event.cautions) == (0, ("unknown-enum",))


def test_a_topics_second_version_is_read_once_the_first_is_no_longer_published():
    def consumer(*versions):
        return reading(NOTIFICATIONS, Settings(deal_stage_versions=versions))

    assert "pin.crm.deal-stage-changed.v1" in consumer(1, 2).topics
    assert set(consumer(2).topics) - set(NOTIFICATIONS.topics) == {"pin.crm.deal-stage-changed.v2"}
    change = {"ToStepId": USER, "ToStepGroup": "Booking", "ChangedAt": crm.at(0)}
    change |= {"DealId": DEAL, "TenantId": USER, "FromStatus": "Draft", "ToStatus": "Booking"}
    message = crm.message("deal-stage-changed", 0, change)
    message.topic, message.value["Version"] = "pin.crm.deal-stage-changed.v2", 2
    event = NOTIFICATIONS.reread(consumer(2).read(message.record()).record)
    assert (event.payload.to_status, event.cautions) == ("Booking", ())
