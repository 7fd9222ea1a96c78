import json
from uuid import uuid4

import pytest

from actors.shard.routing import owner
from domain.errors import RefusedError
from domain.objects.property_object import SYSTEM_USER_ID
from infra.errors import UserError
from ops.editor import Editor
from persistence.service import services
from tests.support import crm
from tests.support.world import apply

A, B = uuid4(), uuid4()
HEADER = "PropertyObjectId,TenantId,ProjectId,Number,Status"
HOSTILE = "[red]7[/red]\x1b[2J\x9b:smile:"
HOSTILE_AS_TEXT = r"[red]7[/red]\x1b[2J\x9b:smile:"


@pytest.fixture
def data(command):
    async def data(*arguments):
        return json.loads((await command(*arguments, "--json")).stdout)

    return data


@pytest.fixture
def sheet(tmp_path):
    def sheet(*rows, header=HEADER):
        lines = [f"{flat},{crm.TENANT},{project},{rest}" for flat, project, rest in rows]
        (path := tmp_path / "flats.csv").write_text("\n".join([header, *lines]), encoding="utf-8")
        return path

    return sheet


async def test_an_import_is_listed_filtered_and_counted_with_no_service(command, data, sheet):
    other = uuid4()
    rows = (A, crm.PROJECT, "10,Free"), (B, crm.PROJECT, "9,Hidden"), (uuid4(), other, "1,Free")
    assert (await data("objects", "import", sheet(*rows)))["Created"] == 3

    async def numbers(*filters):
        return [flat["Number"] for flat in await data("objects", "list", *filters)]

    async def free():
        found = await data("projects", "list")
        return {each["ProjectId"]: each["PropertyObjectsFreeCount"] for each in found}

    assert await numbers("--project", crm.PROJECT) == ["9", "10"]
    assert await numbers("--project", crm.PROJECT, "--limit", 1) == ["9"]
    assert await numbers("--status", "hidden") == ["9"]
    assert await free() == {str(crm.PROJECT): 1, str(other): 1}
    await command("objects", "unhide", B, "--overrule-inventory")
    assert await free() == {str(crm.PROJECT): 2, str(other): 1}
    assert await data("objects", "history", A) == []


async def test_a_misspelt_column_is_named_and_a_moved_object_is_told_by_line(command, sheet):
    path = sheet((A, crm.PROJECT, "1,Sold"), header=HEADER.replace("Status", "Staus"))
    with pytest.raises(UserError, match="'Staus' has 'Sold', and may tell the Status"):
        await command("objects", "import", path)
    await command("objects", "import", path, "--map", "Staus=Status")
    with pytest.raises(UserError, match=f"line 3, column ProjectId: .* belongs to {crm.PROJECT}"):
        await command("objects", "import", sheet((B, crm.PROJECT, ",Free"), (A, uuid4(), ",")))


async def test_a_release_needs_the_holder_and_a_reason_and_records_who(world, command, data):
    flat = await world.add_flat()
    await apply(world.shard(), crm.confirmed(flat, A, 0))
    before = await world.flat(flat)
    release = "objects", "release", flat, "--deal"

    with pytest.raises(RefusedError, match=f"deal {A} holds"):
        await command(*release, B, "--reason", "lost")
    with pytest.raises(RefusedError, match="only a Free object"):
        await command("objects", "hide", flat)
    for reason in (" ", "x" * 1001, "\udcff"):
        with pytest.raises(RefusedError, match="--reason"):
            await command(*release, A, "--reason", reason)
    assert (await command(*release, A)).exit_code == 2
    assert await world.flat(flat) == before

    await command(*release, A, "--reason", "the CRM lost it", "--by", "on-call")
    shown = await data("objects", "show", flat)
    assert (shown["Status"], shown["StatusSource"], shown["HoldDealId"]) == (
        "Free",
        "Operator",
        None,
    )
    assert (shown["Version"], shown["Sequence"]) == (before["version"] + 1, 2)
    assert shown["UpdatedByUserId"] == str(Editor("on-call").user_id)
    last = (await data("objects", "history", flat))[-1]
    assert (last["Author"], last["Reason"], last["DealId"]) == (
        "on-call",
        "the CRM lost it",
        str(A),
    )
    sent = (await world.unsent_json())[-1]
    assert (sent["MessageId"], sent["Payload"]["ToStatus"]) == (last["PublishedMessageId"], "Free")


def test_an_editor_is_a_given_guid_and_never_the_consumer():
    assert Editor(str(A).upper()).user_id == A
    assert Editor("a").user_id == Editor("a").user_id != Editor("b").user_id
    with pytest.raises(UserError, match="--by"):
        Editor(str(SYSTEM_USER_ID))


async def test_a_sale_from_before_a_relisting_does_not_sell_the_object_again(world, command):
    flat, shard = await world.add_flat(), world.shard()
    await apply(shard, crm.completed(flat, A, 0))
    await command("objects", "relist", flat, "--reason", "the sale was annulled")
    await apply(shard, crm.completed(flat, A, 1))
    assert (await world.flat(flat))["status"] == "Free"
    assert (await world.history(flat))[-1]["outcome"] == "skipped-stale"


async def test_show_names_what_is_pending_and_the_owning_shard(world, database, command, data):
    flat = await world.add_flat()
    foreign_tenant = crm.created(flat, B, 2, TenantId=uuid4())
    await apply(world.shard(), crm.created(flat, A, 0), crm.created(flat, B, 1), foreign_tenant)

    text = (await command("objects", "show", flat)).stdout
    for fact in ("no service is running", f"waiting for deal {A}", "TENANT_MISMATCH"):
        assert fact in text
    async with database.connection() as connection:
        service = services.Description(uuid4(), "", None, True, 7, [], [], {})
        await services.announce(connection, service)
    shown = await data("objects", "show", flat)
    assert (shown["Shard"], shown["ShardCount"]) == (owner(flat, 7), 7)
    assert (len(shown["WaitingEvents"]), len(shown["OpenDeadLetters"])) == (1, 1)
    assert shown["OpenDeadLetters"] == await data("dlq", "list")


async def test_the_timeline_tells_event_decision_change_and_what_went_out(world, command):
    flat = await world.add_flat()
    await apply(world.shard(), crm.completed(flat, A, 0, Price={"Amount": 7_654_321_987}))
    (step,) = await world.history(flat)
    text = (await command("objects", "history", flat)).stdout
    assert [" ".join(line.split()) for line in text.splitlines()[1:]] == [
        f"in pin.crm.deal-completed.v1/0@{step['source_offset']}, created {crm.at(0):%F %T}Z",
        "decision applied",
        "reason sold with no booking",
        "warning out-of-order",
        "state Free → Sold",
        f"out Sequence 1, MessageId {step['published_id']}",
    ]
    assert "7654321987" not in text


async def test_an_object_that_was_never_imported_still_shows_its_events(world, command):
    await apply(world.shard(), crm.created(A, B, 0))
    assert "unknown object" in (await command("objects", "history", A)).stdout
    with pytest.raises(UserError, match="Events have come for it"):
        await command("objects", "show", A)
    for name in ("show", "history", "hide"):
        with pytest.raises(UserError, match=f"no object {B}"):
            await command("objects", name, B)


async def test_markup_and_escapes_in_a_number_or_a_reason_stay_text(command, data, sheet):
    await command("objects", "import", sheet((A, crm.PROJECT, f"{HOSTILE},Free")))
    await command("objects", "hide", A, "--reason", HOSTILE, "--by", HOSTILE)
    for arguments, times in ((["list"], 1), (["show", A], 3), (["history", A], 2)):
        text = (await command("objects", *arguments)).stdout
        assert text.count(HOSTILE_AS_TEXT) == times
        assert not {"\x1b", "\x9b"} & set(text)
    assert (await data("objects", "show", A))["Number"] == HOSTILE


async def test_a_bad_file_exits_1_with_no_traceback_and_changes_nothing(world, sheet):
    done = world.cli(
        "objects", "import", sheet((A, crm.PROJECT, "1"), (B, crm.PROJECT, "2,\x1b[2J"))
    )
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith(r"line 3, column Status: '\x1b[2J' is not")
    assert await world.count("objects") == 0


async def test_a_terminal_that_is_not_utf8_gets_escapes(world, command, sheet):
    await command("objects", "import", sheet((A, crm.PROJECT, "12а,Free")))
    assert r"12\u0430" in world.cli("objects", "list", PYTHONIOENCODING="ascii").stdout


@pytest.mark.parametrize(
    "group", ["objects", "projects", "dlq", "deals", "documents", "notifications", "cards"]
)
async def test_every_list_takes_a_limit_and_says_when_it_is_empty(command, data, group):
    done = await command(group, "list", "--limit", 1)
    assert (done.exit_code, done.stdout, done.stderr[:3]) == (0, "", "No ")
    assert await data(group, "list") == []
