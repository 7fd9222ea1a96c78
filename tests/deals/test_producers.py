"""Committing changes, and the commands, on real Postgres."""

import asyncio
import json
from uuid import UUID, uuid4

import asyncpg
import msgspec
import pytest

from actors.deals.messenger import MessengerRepository
from actors.deals.notifications import NotificationsRepository
from domain.deals.deal import Terms
from domain.deals.enums import DocumentType
from domain.errors import RefusedError
from infra.errors import UserError
from ops.cli.common import editor_of
from ops.deals.deals import Deals
from ops.deals.documents import Documents
from ops.deals.producer import Producer
from persistence.database import Database
from tests.console.support import serve
from tests.deals import events
from tests.deals.events import AGENT, INVESTOR, MANAGER, REASON, draft, engage
from tests.support.crm import TENANT, Message
from tests.support.world import apply, eventually


async def everything(world):
    tables = "deals", "documents", "deal_timeline", "outbox"
    return [await world.sql(f"select * from {table} order by id") for table in tables]


@pytest.fixture
def run(command):
    async def run(line, *more):
        result = await command(*line.split(), *more, "--json")
        assert result.exit_code == 0, result.output
        run.output += result.output
        return json.loads(result.stdout)

    run.output = ""
    return run


@pytest.mark.parametrize("table", ["deal_timeline", "outbox"])
async def test_a_change_that_fails_at_its_commit_leaves_and_logs_nothing(
    world, producer, telemetry, table
):
    deals = Deals(producer)
    deal = await draft(deals)
    await world.sql(
        "create function fail() returns trigger language plpgsql as 'begin raise ''no''; end'"
    )
    await world.sql(
        f"""create constraint trigger fail after insert on {table}
        initially deferred for each row execute function fail()"""
    )
    before, _ = await everything(world), telemetry.collect()
    with pytest.raises(asyncpg.RaiseError):
        await engage(deals, deal)
    with pytest.raises(asyncpg.RaiseError):
        await Documents(producer).upload_new(deal, DocumentType.OTHER, INVESTOR)
    with pytest.raises(RefusedError, match="only a deal in Application"):
        await deals.book(deal)
    assert await everything(world) == before
    assert not telemetry.collect().logs


async def test_of_two_users_who_read_the_same_version_the_second_meets_the_new_state(
    world, producer, telemetry
):
    deal = await engage(Deals(producer), await draft(Deals(producer)))
    other, blocker = Database(world.settings, "test"), await world.connect()
    await blocker.execute("begin; select from deals for update")
    racers = [Deals(each).book(deal) for each in (producer, Producer(other, telemetry))]
    race = asyncio.gather(*racers, return_exceptions=True)

    async def both_wait():
        waiting = "pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'"
        return await world.count(waiting) == 2

    await eventually(both_wait)
    await blocker.close()
    assert sorted(type(each).__name__ for each in await race) == ["Deal", "RefusedError"]
    assert (await world.count("deal_timeline"), await world.count("outbox")) == (3, 4)
    other.close()


async def test_a_deal_takes_its_flats_tenant_and_an_id_only_once(world, producer):
    deals, flat = Deals(producer), await world.add_flat()
    deal = await deals.create(object_id=flat, investor_id=INVESTOR)
    assert deal.tenant_id == TENANT
    with pytest.raises(RefusedError, match="already exists"):
        await deals.create(object_id=flat, investor_id=INVESTOR, deal_id=deal.deal_id)
    with pytest.raises(RefusedError, match="another tenant"):
        await deals.create(object_id=flat, investor_id=INVESTOR, tenant_id=uuid4())
    with pytest.raises(UserError, match="Import it"):
        await deals.create(object_id=uuid4(), investor_id=INVESTOR)


async def test_the_commands_take_a_deal_to_its_end_and_show_neither_price_nor_reason(
    world, run, command
):
    flat, by = await world.add_flat(), f"--by {MANAGER}"
    deal = (await run(f"deals create --object {flat} --investor {INVESTOR}"))["DealId"]
    assert await run(f"deals list --developer {TENANT}") == []
    gate = "--intent-confirmed --fixation-approved --payment-method Cash"
    await run(f"deals engage {deal} --sell-manager {MANAGER} {gate}")
    for verb in ("book", "return", "move --group booking", "start-sale --contract-type DDU"):
        await run(f"deals {verb} {deal}")
    old = (await run(f"documents request --deal {deal} --type SaleContract {by}"))["DocumentId"]
    for verb in ("upload", "review"):
        await run(f"documents {verb} {old} {by}")
    await run(f"documents reject {old} {by} --reason", REASON)
    await run(f"documents upload {old} {by}")
    mistyped = await command("deals", "complete", deal, "--price", "9,876,543", "--by", MANAGER)
    await run(f"deals complete {deal} --price 9876543 {by}")

    assert [d["Status"] for d in await run(f"deals list --developer {TENANT}")] == ["Completed"]
    listed = await run(f"documents list --deal {deal}")
    assert [each["Status"] for each in listed] == ["Rejected", "Uploaded"]
    assert await run("documents list --limit 1") == listed[:1]
    assert len(await run(f"deals timeline {deal}")) == 12
    assert "Contract/" in (await command("deals", "timeline", deal)).stdout
    assert f"SellManager       {MANAGER}" in (await command("deals", "show", deal)).stdout
    assert (mistyped.exit_code, "9,876" in mistyped.output) == (2, False)
    assert "Rejected(reason=***)" in run.output
    assert "Иванов" not in run.output
    assert "9876543" not in run.output + str((await everything(world))[:3])


async def test_the_lists_show_one_deals_texts_as_plain_text(world, run, command):
    deal, other = uuid4(), uuid4()
    stages = [events.opened(deal), events.stage(deal, 1), events.stage(other, 1)]
    rejected = events.document(deal, uuid4(), 2, "Rejected", RejectReason="\x1b[2J[red]")
    await apply(world.shard(MessengerRepository), *stages)
    await apply(world.shard(NotificationsRepository), *stages, rejected)
    (card,) = await run(f"cards list --deal {deal}")
    assert card["Text"] == "Сделка перешла на этап «Бронирование», статус: бронь"
    assert len(await run("cards list")) == 2
    assert len(await run("cards list --limit 1")) == 1
    told = await run(f"notifications list --deal {deal}")
    assert [n["RecipientUserId"] for n in told] == list(map(str, [INVESTOR, AGENT, INVESTOR]))
    assert "Причина: \\x1b[2J[red]" in (await command("notifications", "list")).stdout


async def test_the_dlq_commands_and_the_console_cover_both_consumers_without_the_reason(world, run):
    world.configure(not_found_backoff_s=())
    deal, notifier = uuid4(), world.shard(NotificationsRepository)
    await apply(notifier, events.document(deal, uuid4(), 1, "Rejected", RejectReason=REASON))
    foreign = events.stage(deal, 1, TenantId=uuid4())
    await apply(world.shard(MessengerRepository), events.opened(deal), foreign)
    world.configure(not_found_backoff_s=(30,))

    letters = {each["Consumer"]: each["Id"] for each in await run(f"dlq list --deal {deal}")}
    assert "members" in str(await run(f"dlq show {letters['notifications']}"))
    assert "another tenant" in str(await run(f"dlq show {letters['messenger']}"))
    async with serve(world.settings) as site:
        page = await site.text("/letters")
    assert "DEAL_NOT_FOUND" in page
    assert "DEAL_TENANT_MISMATCH" in page
    await apply(notifier, events.opened(deal))
    await run(f"dlq replay {letters['notifications']}")
    assert "Иванов" not in run.output + page
    (told,) = await events.notifications(world)
    assert REASON in told["Text"]
    assert [each["Consumer"] for each in await run("dlq list")] == ["messenger"]


async def outgoing(world, topic):
    rows = await world.sql("select * from outbox where topic like $1 order by id", f"%{topic}.v1")
    return [
        (json.loads(row["value"]), dict(msgspec.msgpack.decode(row["headers"]))) for row in rows
    ]


async def test_a_persons_act_carries_the_logins_id_and_book_and_return_stay_the_systems(
    world, producer, run
):
    deal = await engage(Deals(producer), await draft(Deals(producer)))
    for verb in ("book", "return", "move --group booking", "cancel --reason why"):
        await run(f"deals {verb} {deal}")

    users = [e["Payload"]["ChangedByUserId"] for e, _ in await outgoing(world, "stage-changed")]
    assert users[1:] == [None, None, *[str(editor_of(None).user_id)] * 2]


async def test_one_trace_runs_from_the_command_to_the_flats_status_event(
    world, producer, run, monkeypatch
):
    flat, trace_id = await world.add_flat(), "0af7651916cd43dd8448eb211c80319c"
    deal = await engage(Deals(producer), await draft(Deals(producer), flat))
    await Deals(producer).book(deal)
    await Deals(producer).start_sale(deal, Terms(contract_type="DDU"))
    monkeypatch.setenv("TRACEPARENT", f"00-{trace_id}-b7ad6b7169203331-01")

    await run(f"deals move {deal} --group completed --price 1 --by {MANAGER}")
    ((sale, headers),) = await outgoing(world, "deal-completed")
    await apply(world.shard(), Message("pin.crm.deal-completed.v1", sale, [*headers.items()]))
    monkeypatch.delenv("TRACEPARENT")
    await run(f"deals cancel {deal} --reason terminated")

    (message,) = await world.unsent("pin.chessboard.property-object-status-changed.v1")
    status, passed_on = json.loads(message.value), dict(message.headers)
    assert trace_id.encode() in passed_on["traceparent"]
    assert status["CorrelationId"] == sale["CorrelationId"] is not None
    ((cancelled, own),) = await outgoing(world, "deal-cancelled")
    assert cancelled["CorrelationId"] not in (None, sale["CorrelationId"])
    assert trace_id.encode() not in own["traceparent"]


async def test_a_document_does_not_join_a_deal_that_is_being_cancelled(world, producer):
    deal, canceller = await draft(Deals(producer)), await world.connect()
    await canceller.execute(
        """begin; update deals set version = 2, state = state || '{"Status": "Cancelled"}'"""
    )
    upload = asyncio.create_task(Documents(producer).upload_new(deal, DocumentType.OTHER, INVESTOR))
    blocked = "pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'"
    await eventually(lambda: upload.done() or world.count(blocked))

    await canceller.execute("commit")

    await canceller.close()
    with pytest.raises(RefusedError, match="Cancelled"):
        await upload


async def test_by_default_members_upload_and_only_the_sell_manager_reviews(
    world, producer, telemetry
):
    deal, stranger = await engage(Deals(producer), await draft(Deals(producer))), uuid4()
    documents = Documents(producer)
    world.configure(document_permissions=False)
    lax = Documents(Producer(database := Database(world.settings, "test"), telemetry))
    unchecked = (await lax.upload_new(deal, DocumentType.OTHER, stranger)).document_id

    with pytest.raises(RefusedError, match=r"deal-documents\.manage"):
        await documents.upload_new(deal, DocumentType.OTHER, stranger)
    with pytest.raises(RefusedError, match=r"deal-documents\.review"):
        await documents.review(unchecked, INVESTOR)
    await documents.upload_new(deal, DocumentType.OTHER, INVESTOR)
    assert (await documents.review(unchecked, MANAGER)).status == "UnderReview"
    database.close()


async def test_a_retried_request_or_upload_makes_no_second_document(world, producer, run):
    deal = await engage(Deals(producer), await draft(Deals(producer)))

    async def twice(line):
        first, before = await run(line), await everything(world)
        assert (await run(line), await everything(world)) == (first, before)
        return first["DocumentId"]

    upload = f"documents upload --deal {deal} --type ClientPassport --by {INVESTOR}"
    await twice(f"documents request --deal {deal} --type PaymentProof --by {MANAGER}")
    first, second = await twice(upload), await twice(f"{upload} --id {uuid4()}")
    await run(f"documents review {first} --by {MANAGER}")
    await run(f"documents reject {first} --by {MANAGER} --reason blurred")
    replacement = await twice(f"documents upload {first} --by {INVESTOR}")

    assert len({first, second, replacement}) == 3
    assert await world.count("documents") == 4
    with pytest.raises(RefusedError, match="another deal or type"):
        await Documents(producer).upload_new(deal, DocumentType.OTHER, INVESTOR, UUID(second))


async def test_a_retry_that_races_its_first_attempt_makes_no_second_document(
    world, producer, telemetry
):
    deal, other = await draft(Deals(producer)), Database(world.settings)
    blocker = await world.connect()
    await blocker.execute("begin; select from deals for update")
    producers = producer, Producer(other, telemetry)
    race = asyncio.gather(
        *(Documents(p).upload_new(deal, DocumentType.OTHER, INVESTOR) for p in producers)
    )
    waiting = "pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'"
    await eventually(lambda: world.sql(f"select from {waiting} offset 1"))
    await blocker.close()

    first, second = await race

    other.close()
    assert first == second
