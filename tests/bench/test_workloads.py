import json
from collections import defaultdict

from bench.verdict import Announced, broken_chains
from bench.workloads import Shape, backlog_of
from ops.loadtest.ids import Ids

STATUS_AFTER = {
    "pin.crm.booking-created.v1": "Reserved",
    "pin.crm.booking-confirmed.v1": "Booked",
    "pin.crm.deal-completed.v1": "Sold",
}


def test_every_event_of_a_history_changes_the_status_and_the_last_leaves_the_crms():
    backlog = backlog_of(Shape.HISTORIES, 200, ids := Ids())
    statuses = defaultdict(lambda: "Free")

    for topic, _, value in backlog.messages:
        flat = json.loads(value)["Payload"]["PropertyObjectId"]
        assert statuses[flat] not in (STATUS_AFTER.get(topic, "Free"), "Sold")
        statuses[flat] = STATUS_AFTER.get(topic, "Free")

    truths = backlog.script.workload.crm.truths
    assert statuses == {str(ids.objects[n]): truth.status for n, truth in enumerate(truths)}
    assert 900 < len(backlog.messages) < 1100


def test_camel_case_changes_the_keys_and_no_value():
    def camel(pairs):
        return {key[0].lower() + key[1:]: value for key, value in pairs}

    backlog = backlog_of(Shape.HISTORIES, 20, Ids())

    assert [json.loads(value) for *_, value in backlog.in_camel_case().messages] == [
        json.loads(value, object_pairs_hook=camel) for *_, value in backlog.messages
    ]


def test_a_chain_is_broken_by_a_missing_event_or_by_ending_in_another_status():
    ids = [str(Ids().objects[number]) for number in range(3)]
    changes = [
        Announced(ids[0], "Free", "Reserved", 1),
        Announced(ids[1], "Reserved", "Booked", 2),
        Announced(ids[2], "Free", "Reserved", 1),
    ]

    assert broken_chains(changes[:1], {0: "Reserved"}) == 0
    assert broken_chains(changes, {0: "Reserved", 1: "Booked", 2: "Free"}) == 2
