"""What a .NET producer may send, and what is refused."""

import json
from uuid import uuid4

import pytest

from domain.objects.crm_events import CHESSBOARD
from domain.wire.envelope import InvalidEventError
from tests.support import crm
from tests.support.in_memory import FLAT, read

DEAL = uuid4()
CLEAN = crm.created(FLAT, DEAL, 0)
TEXT = CLEAN.encoded.decode()
ZERO_ID = "00000000-0000-0000-0000-000000000000"


def raw(text):
    return crm.Message(CLEAN.topic, text.encode() if isinstance(text, str) else text)


def changed(key, value, message=CLEAN):
    """The message with one field replaced, or left out if the value is `...`."""
    envelope = json.loads(message.encoded)
    holder = envelope["Payload"] if key in envelope["Payload"] else envelope
    holder[key] = value
    if value is ...:
        del holder[key]
    return crm.Message(message.topic, envelope)


def camel(value):
    if not isinstance(value, dict):
        return value
    return {key[0].lower() + key[1:]: camel(item) for key, item in value.items()}


def essence(event):
    payload = event.payload
    ids = event.message_id, event.entity_id, payload.deal_id, payload.tenant_id
    return ids, event.created_at, payload.reserve_expires_at, event.cautions


@pytest.mark.parametrize(
    "message",
    [
        crm.Message(CLEAN.topic, camel(CLEAN.value)),
        changed("Payload", camel(CLEAN.value["Payload"])),
        changed("DealId", str(DEAL).upper()),
        changed("PropertyObjectId", FLAT.hex),
        changed("CreatedAt", f"{crm.START:%Y-%m-%dT%H:%M:%S}Z"),
        changed("CreatedAt", f"{crm.at(3 * 3600):%Y-%m-%dT%H:%M:%S}.0000001+03:00"),
        changed("Unheard", {"of": [1e300, "\u0000", "\ud800"]}),
        raw("\ufeff" + TEXT),
        raw("\ufeff\n" + json.dumps(camel(json.loads(TEXT)), indent=2)),
    ],
)
def test_a_variant_reads_as_the_clean_event(message):
    assert essence(read(message)) == essence(read(CLEAN))
    assert CHESSBOARD.address(message.record())[0] == FLAT


def test_a_camel_case_correlation_id_is_kept():
    envelope = camel(CLEAN.value | {"CorrelationId": "заказ 7"})
    assert read(crm.Message(CLEAN.topic, envelope)).correlation_id == "заказ 7"


def test_half_an_emoji_in_free_text_is_replaced_and_the_rest_is_kept():
    event = read(crm.cancelled(FLAT, DEAL, 0, CancelReason="😀 \\ud83d cut \ud83d"))
    assert event.payload.log_fields() == {"CancelReason": "😀 \\ud83d cut \ufffd"}


@pytest.mark.parametrize("nines", [6, 7])
def test_the_last_instant_of_dotnet_is_a_timer_like_any_other(nines):
    event = read(changed("ReserveExpiresAt", f"9999-12-31T23:59:59.{'9' * nines}+00:00"))
    assert event.payload.reserve_expires_at.isoformat() == "9999-12-31T23:59:59+00:00"


@pytest.mark.parametrize("version", [2, "1", None, ...])
def test_another_version_only_warns(version):
    assert read(changed("Version", version)).cautions == ("contract-version",)


@pytest.mark.parametrize("value", [..., None, 1, "Unknown", [[]]])
@pytest.mark.parametrize(
    ("event", "field", "warnings"),
    [
        (crm.created, "BookingId", ("unreadable-field",)),
        (crm.expired, "Phase", ("unreadable-field",)),
        (crm.completed, "Price", ("unreadable-field",)),
        (crm.cancelled, "CancelReason", ()),
    ],
)
def test_a_field_that_only_feeds_logs_never_refuses_an_event(event, field, warnings, value):
    message = changed(field, value, event(FLAT, DEAL, 0, **{field: "present"}))
    assert read(message).cautions == warnings


@pytest.mark.parametrize("field", ["MessageId", "PropertyObjectId", "DealId", "TenantId"])
@pytest.mark.parametrize("value", [..., None, ZERO_ID, "secret-4242", 4242])
def test_a_bad_id_is_refused_by_name_and_not_by_value(field, value):
    with pytest.raises(InvalidEventError, match=field) as refusal:
        read(changed(field, value))
    assert "4242" not in str(refusal.value)


@pytest.mark.parametrize("field", ["CreatedAt", "ReserveExpiresAt"])
@pytest.mark.parametrize(
    "value",
    [
        ...,
        None,
        4242,
        "4242-01-01T00:00:00",
        "0001-01-01T00:00:00Z",
        "0001-01-01T00:00:00+01:00",
        "9999-12-31T23:59:59-05:00",
    ],
)
def test_a_bad_time_is_refused_by_name_and_not_by_value(field, value):
    with pytest.raises(InvalidEventError, match=field) as refusal:
        read(changed(field, value))
    assert "4242" not in str(refusal.value)


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (None, "empty"),
        (b"", "empty"),
        (b"\xff\xfe{\x00", "malformed"),
        (TEXT[:-9], "truncated"),
        ("[]", "object"),
        ("null", "object"),
        (TEXT[:-1] + ', "Pad": "' + "x" * 262_144 + '"}', "256 KiB"),
        (TEXT[:-1] + ', "Deep": ' + "[" * 100_000 + "]" * 100_000 + "}", "too deep"),
    ],
    ids=lambda value: repr(value)[:12],
)
def test_bytes_that_are_no_event_are_refused_with_the_cause(value, cause):
    with pytest.raises(InvalidEventError, match=cause):
        read(raw(value))


TRACE = b"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"


@pytest.mark.parametrize(
    ("parent", "states", "passed_on"),
    [
        (TRACE, [b"a=1", b"b=2"], {"traceparent": TRACE, "tracestate": b"a=1,b=2"}),
        (TRACE, [b"a=1\r\n"], {"traceparent": TRACE}),
        (TRACE, [b"a=" + b"1" * 600], {"traceparent": TRACE}),
        (TRACE[:3] + b"0" * 32 + TRACE[35:], [b"a=1"], {}),
        (TRACE[:36] + b"0" * 16 + TRACE[52:], [], {}),
        (b"ff" + TRACE[2:], [], {}),
    ],
)
def test_only_a_valid_trace_context_is_passed_on(parent, states, passed_on):
    headers = [("traceparent", parent), *(("tracestate", each) for each in states)]
    assert dict(read(crm.Message(CLEAN.topic, CLEAN.value, headers)).trace_headers) == passed_on


@pytest.mark.parametrize(
    ("price", "has_price", "currency"),
    [
        ({"Amount": 9_500_000, "CurrencyId": "RUB"}, True, "RUB"),
        ({"amount": 9_500_000, "currencyId": 643}, True, "643"),
        ({"Amount": 9_500_000, "CurrencyId": str(crm.TENANT)}, True, str(crm.TENANT)),
        ({"Amount": "RUB", "CurrencyId": 9_500_000}, True, None),
        ({"Amount": 9_500_000}, True, None),
        (9_500_000, False, None),
    ],
)
def test_a_sale_logs_its_currency_and_never_its_amount(price, has_price, currency):
    fields = read(crm.completed(FLAT, DEAL, 0, Price=price)).payload.log_fields()
    assert fields == {"HasPrice": has_price, "CurrencyId": currency}


def test_a_span_gets_the_booking_id_only_if_it_is_one():
    assert read(changed("BookingId", DEAL.hex)).payload.span_fields() == {"booking_id": str(DEAL)}
    assert read(changed("BookingId", "x" * 36)).payload.span_fields() == {}
