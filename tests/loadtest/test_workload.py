import json
import time
from collections import Counter
from uuid import uuid4

import pytest

from domain.objects.crm_events import CHESSBOARD
from domain.wire.messages import Record
from ops.loadtest.announcements import Announcements
from ops.loadtest.crm import Kind
from ops.loadtest.ids import Ids
from ops.loadtest.problems import Fault
from ops.loadtest.wire import Script
from ops.loadtest.workload import HOT_OBJECT, Plan, generate

PLAN = Plan(rate=1000, duration_s=10, objects=200, hot_share=0.5, duplicates=0.1, disorder=0.2)


def test_the_seed_alone_decides_the_workload():
    first, again, other = (generate(Plan(duration_s=1, seed=seed)) for seed in (1, 1, 2))
    assert (first.order, first.crm.truths) == (again.order, again.crm.truths)
    assert first.crm.truths != other.crm.truths


def test_the_workload_has_the_shares_that_were_asked_for():
    workload = generate(PLAN)
    crm, newest, overtaken = workload.crm, {}, 0
    for event in dict.fromkeys(workload.order):
        overtaken += event < newest.get(crm.objects[event], 0)
        newest[crm.objects[event]] = max(event, newest.get(crm.objects[event], 0))

    assert set(workload.order) == set(range(workload.events))
    assert set(crm.kinds) == set(Kind)
    assert workload.duplicates / workload.events == pytest.approx(0.1, abs=0.02)
    assert overtaken / workload.events == pytest.approx(0.2, abs=0.03)
    assert crm.objects.count(HOT_OBJECT) / workload.events == pytest.approx(0.5, abs=0.03)
    assert crm.truths[HOT_OBJECT].status != "Sold"
    assert 50 < Counter(truth.status for truth in crm.truths)["Sold"] <= 100


def test_every_message_meets_its_contract_and_is_dated_near_its_turn():
    workload = generate(PLAN)
    script = Script(workload, Ids(), time.time())
    for slot, number in enumerate(workload.order):
        topic, key, value = script.message(number)
        event = CHESSBOARD.read(Record(topic, 0, 0, key, value, []))
        assert event.cautions == ()
        assert (
            key.decode()
            == json.loads(value)["Payload"]["BookingId" if "booking" in topic else "DealId"]
        )
        assert event.created_at == script.created_at(number) > script.created_at(number - 1)
        assert abs(event.created_at.timestamp() - script.starts_at - slot / PLAN.rate) < 1


IDS = Ids()


def status(cause=1, message_id=None, sequence=2, before="Reserved", after="Booked"):
    change = {"FromStatus": before, "ToStatus": after, "Sequence": sequence}
    envelope = {"MessageId": message_id or uuid4(), "CorrelationId": IDS.messages[cause]}
    payload = change | {"PropertyObjectId": IDS.objects[0]}
    return json.dumps(envelope | {"Payload": payload}, default=str).encode()


@pytest.mark.parametrize(
    ("second", "faults"),
    [
        ({}, set()),
        ({"cause": 0, "message_id": "first"}, set()),
        ({"cause": 0}, {Fault.APPLIED_TWICE}),
        ({"sequence": 3}, {Fault.BROKEN_CHAIN}),
        ({"before": "Free"}, {Fault.BROKEN_CHAIN}),
    ],
    ids=["next", "resend", "applied twice", "gap", "wrong FromStatus"],
)
def test_a_status_event_must_follow_the_last_or_be_a_resend(second, faults):
    heard = Announcements(generate(Plan(rate=10, duration_s=1)), IDS)
    heard.add([status(0, "first", 1, "Free", "Reserved"), status(**second)], at=1)
    assert set(heard.problems) == faults


def test_one_event_may_cause_two_status_events_only_through_free():
    heard = Announcements(generate(Plan(rate=10, duration_s=1)), IDS)
    through_free = [status(1, "a", 2, "Booked", "Free"), status(1, "b", 3, "Free", "Reserved")]
    heard.add([status(0, "first", 1, "Free", "Booked"), *through_free, *through_free], at=1)
    assert (heard.problems, heard.count, heard.resends) == ({}, 3, 2)
    assert list(heard.through_free) == [1]
    assert heard.transitions == 1  # The CRM's event 1 did reserve a free flat.
    heard.add([status(1, "c", 4, "Reserved", "Free")], at=1)
    assert set(heard.problems) == {Fault.APPLIED_TWICE}
