"""A user's program, written against the documentation of the release. Do not adapt it to changes.

It needs an empty database and Kafka, named by the usual `CHESSBOARD_*` variables.
"""

import asyncio
import inspect
import json
import subprocess
import sys
from decimal import Decimal
from uuid import uuid4

from domain.deals.changes import Rendering, v1
from domain.deals.deal import PipelineStep, Terms
from domain.deals.endings import Money
from domain.deals.enums import DocumentType, StepGroup
from domain.errors import RefusedError
from domain.state import Status
from infra.errors import UserError
from infra.settings import load_settings
from infra.telemetry import Telemetry
from ops.deals.deals import Deals
from ops.deals.documents import Documents
from ops.deals.producer import Producer
from ops.editor import Editor
from ops.local.private_ray import private_ray
from ops.local.stack import LocalStack, throwaway_stack
from ops.objects.importing import MovedObjectsError, ObjectRow, import_objects
from persistence.database import Database

TENANT, PROJECT, FLAT, SOLD, INVESTOR, MANAGER = (uuid4() for _ in range(6))


def chessboard(*words, status=0):
    command = [sys.executable, "-m", "ops.cli", *map(str, words), "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == status, (words, done.returncode, done.stderr)
    return json.loads(done.stdout) if status == 0 else None


async def refusal(call):
    try:
        await call
    except (RefusedError, UserError) as error:
        return error
    raise AssertionError("it was not refused")


async def import_flats(database):
    rows = [
        ObjectRow(FLAT, TENANT, PROJECT, "А", 3, "12", Status.FREE),
        ObjectRow(id=SOLD, tenant_id=TENANT, project_id=PROJECT, status=Status.SOLD),
    ]
    result = await import_objects(database, iter(rows), Editor("talent"))
    assert (result.rows, result.created, result.updated) == (2, 2, 0)
    assert (result.sold, result.unchanged, result.status_kept) == (0, 0, 0)

    moved = import_objects(database, [ObjectRow(FLAT, TENANT, uuid4())], Editor("talent"))
    assert isinstance(await refusal(moved), MovedObjectsError)


async def sell(database):
    rendered = []

    def v2(event):
        if event.topic != "pin.crm.deal-stage-changed.v1":
            return None
        rendered.append(event.to_status)
        return Rendering("pin.crm.deal-stage-changed.v2", 2, {"DealId": event.deal_id})

    producer = Producer(database, Telemetry("crm", "info"), versions=(v1, v2))
    deals, documents = Deals(producer), Documents(producer)
    deal_id = (await deals.create(object_id=FLAT, investor_id=INVESTOR)).deal_id
    assert isinstance(await refusal(deals.book(deal_id)), RefusedError)
    await deals.engage(
        deal_id,
        sell_manager_id=MANAGER,
        intent_confirmed=True,
        fixation_approved=True,
        terms=Terms(payment_method="Mortgage"),
    )
    await deals.book(deal_id)

    passport = await documents.request(deal_id, DocumentType.CLIENT_PASSPORT, MANAGER)
    await documents.upload(passport.document_id, INVESTOR)
    await documents.review(passport.document_id, MANAGER)
    assert (await documents.accept(passport.document_id, MANAGER)).status == "Accepted"

    await deals.start_sale(deal_id, Terms(contract_type="DDU"))
    await deals.move(deal_id, PipelineStep.of(StepGroup.PAYMENT))
    deal = await deals.complete(deal_id, Money(Decimal(9_500_000), "RUB"), MANAGER)
    assert deal.status == "Completed"
    assert rendered == ["Application", "Booking", "Sale", "Sale", "Completed"]
    return deal_id


async def use_python(settings):
    database = Database(settings, "program")
    try:
        await import_flats(database)
        return await sell(database)
    finally:
        database.close()


def use_commands(deal_id):
    assert chessboard("deals", "show", deal_id)["Status"] == "Completed"
    hidden = chessboard("objects", "hide", FLAT, "--reason", "a show flat", "--by", "anna")
    assert (hidden["PropertyObjectId"], hidden["Status"]) == (str(FLAT), "Hidden")
    chessboard("objects", "hide", FLAT, status=1)
    chessboard("objects", "relist", SOLD, status=2)
    relisted = chessboard("objects", "relist", SOLD, "--reason", "the sale was undone")
    assert (relisted["FromStatus"], relisted["Status"]) == ("Sold", "Free")
    free = chessboard("objects", "list", "--project", PROJECT, "--status", "Free")
    assert [row["PropertyObjectId"] for row in free] == [str(SOLD)]
    chessboard("verify")


def use_local_stack(home):
    """Starting these takes long, and tests/local does it. Here the calls need only be legal."""
    stack = LocalStack(home, postgres_settings={}, kafka_settings={})
    for server in (stack.postgres, stack.kafka):
        for method in (server.start, server.stop, server.kill):
            inspect.signature(method).bind()
    inspect.signature(stack.up).bind()
    stack.down()
    assert {"postgres_dsn", "kafka_bootstrap", "home"} <= set(dir(stack))
    inspect.signature(throwaway_stack).bind(postgres_settings={}, kafka_settings={})
    inspect.signature(private_ray).bind(stack.home, dashboard=False)


if __name__ == "__main__":
    chessboard("migrate")
    settings = load_settings()
    use_commands(asyncio.run(use_python(settings)))
    use_local_stack(settings.home)
