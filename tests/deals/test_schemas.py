"""The released JSON Schemas, and the check that keeps a v1 contract from breaking."""

import json
from enum import Enum
from pathlib import Path
from uuid import UUID, uuid4

import jsonschema
import msgspec
import pytest

from actors.consumers import REPOSITORIES
from domain.wire.envelope import Instant, Wire
from infra.errors import UserError
from ops.schemas import folder
from ops.schemas.catalogue import generate, schema_of
from ops.servers.topics import topics_of
from tests.deals import events
from tests.support import crm

RELEASED = Path(__file__).parents[2] / "schemas"


def contract(*, drop=None, **changes):
    fields = {
        "id": (UUID,),
        "status": (Enum("Status", {"A": "A", "B": "B"}),),
        "members": (list[msgspec.defstruct("Member", [("role", str)], bases=(Wire,))],),
        "note": (str | None, None),
    } | changes
    specs = [(name, *spec) for name, spec in fields.items() if name != drop]
    return {"t.v1": schema_of("t.v1", msgspec.defstruct("T", specs, bases=(Wire,), kw_only=True))}


def test_no_v1_contract_is_broken_and_the_released_schemas_are_current():
    assert folder.outdated(RELEASED, generate()) == [], "run `chessboard schemas write`"


def test_every_topic_but_the_dead_letters_has_a_schema():
    assert list(generate()) == [topic for topic in topics_of(REPOSITORIES) if "-dlq." not in topic]


def test_the_schemas_accept_the_crms_events_and_refuse_a_rejection_without_a_reason():
    def is_valid(message):
        validator = jsonschema.Draft202012Validator(generate()[message.topic])
        return validator.is_valid(json.loads(message.encoded))

    one = uuid4()
    bookings = crm.created, crm.confirmed, crm.expired, crm.cancelled
    assert all(is_valid(e(one, one, 0)) for e in (*bookings, crm.completed, crm.deal_cancelled))
    assert is_valid(events.opened(one))
    assert is_valid(events.stage(one, 0, ToStatus="Newer"))
    assert not is_valid(events.stage(one, 0, ToStepId=None))
    assert not is_valid(events.document(one, one, 0, "Rejected"))
    for event, field in (
        (crm.created, "BookingId"),
        (crm.expired, "Phase"),
        (crm.completed, "Price"),
    ):
        del (lacking := event(one, one, 0)).value["Payload"][field]
        assert not is_valid(lacking)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"drop": "note"}, "Note was removed"),
        ({"drop": "id", "key": (UUID,)}, "Id was removed or renamed"),
        ({"extra": (int,)}, "Extra became required"),
        ({"id": (UUID, UUID(int=1))}, "Id became optional"),
        ({"id": (int,)}, "Id changed its type"),
        ({"id": (Instant,)}, "Id changed its format"),
        ({"id": (UUID | None,)}, "Id changed its type"),
        ({"note": (int | None, None)}, "Note changed its type"),
        ({"status": (Enum("Status", {"A": "A"}),)}, "Status lost the value B"),
        ({"members": (list[Wire],)}, r"Members\[\].Role was removed"),
    ],
)
def test_a_breaking_change_is_named_and_never_written(tmp_path, change, complaint):
    folder.write(tmp_path, contract())
    with pytest.raises(UserError, match=complaint):
        folder.write(tmp_path, contract(**change))
    assert folder.outdated(tmp_path, contract()) == []


def test_dropping_a_contract_is_breaking(tmp_path):
    folder.write(tmp_path, contract())
    with pytest.raises(UserError, match="the contract is gone"):
        folder.outdated(tmp_path, {})


def test_a_new_optional_field_or_enum_value_is_additive(tmp_path):
    folder.write(tmp_path, contract())
    grown = contract(extra=(int, 0), status=(Enum("Renamed", {"A": "A", "B": "B", "C": "C"}),))
    assert folder.write(tmp_path, grown) == ["t.v1"]
