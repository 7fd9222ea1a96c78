"""`deals …`: the CRM side of the deal-stage contract."""

from collections.abc import Awaitable, Callable
from decimal import Decimal, InvalidOperation
from typing import TYPE_CHECKING, Annotated
from uuid import UUID

import typer

from domain.deals.deal import Deal, PipelineStep, Terms
from domain.deals.endings import Money
from domain.deals.enums import StepGroup
from ops.cli import common
from ops.cli.common import AsJson, Limit, editor_of, produce, read, with_database
from ops.cli.lists import AsCsv
from ops.terminal.output import fields_of, print_record, print_rows, say

if TYPE_CHECKING:
    from ops.deals.deals import Deals

app = typer.Typer(help="Create deals and move them through their stages.")

DealId = Annotated[UUID, typer.Argument(metavar="ID", help="The deal.")]
By = Annotated[UUID | None, typer.Option(help="The user who does it. Default: the login's id.")]
ByOrSystem = Annotated[UUID | None, typer.Option(help="The user who does it. Default: the system.")]
Currency = Annotated[str, typer.Option(help="The price's CurrencyId.")]
PaymentMethod = Annotated[str | None, typer.Option(help="Such as Mortgage.")]
ContractType = Annotated[str | None, typer.Option(help="Such as DDU.")]
CancelReason = Annotated[str | None, typer.Option(help="Why it is cancelled; needed to cancel.")]


@app.command()
def create(
    object_id: Annotated[UUID, typer.Option("--object", help="The flat.")],
    investor: Annotated[UUID, typer.Option(help="The buyer's user id.")],
    agent: Annotated[UUID | None, typer.Option(help="The agent's user id.")] = None,
    tenant: Annotated[UUID | None, typer.Option(help="Default: the flat's.")] = None,
    deal_id: Annotated[UUID | None, typer.Option("--id", help="Default: a new id.")] = None,
    payment_method: PaymentMethod = None,
    contract_type: ContractType = None,
    as_json: AsJson = False,
) -> None:
    """Create a draft."""
    terms = Terms(payment_method, contract_type)
    _change(
        lambda deals: deals.create(
            object_id=object_id,
            investor_id=investor,
            agent_id=agent,
            tenant_id=tenant,
            terms=terms,
            deal_id=deal_id,
        ),
        as_json,
    )


@app.command()
def engage(
    deal_id: DealId,
    sell_manager: Annotated[UUID, typer.Option(help="The developer's manager, who joins.")],
    intent_confirmed: Annotated[
        bool, typer.Option("--intent-confirmed", help="The investor has confirmed.")
    ] = False,
    fixation_approved: Annotated[
        bool, typer.Option("--fixation-approved", help="The client's fixation is approved.")
    ] = False,
    payment_method: PaymentMethod = None,
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Engage the developer: Draft → Application. Needs both flags and a payment method."""
    terms = Terms(payment_method)
    _change(
        lambda deals: deals.engage(
            deal_id,
            sell_manager_id=sell_manager,
            intent_confirmed=intent_confirmed,
            fixation_approved=fixation_approved,
            terms=terms,
            by=_person(by),
        ),
        as_json,
    )


@app.command()
def move(
    deal_id: DealId,
    group: Annotated[StepGroup, typer.Option(case_sensitive=False, help="The step's group.")],
    step: Annotated[str | None, typer.Option(help="Its name. Default: the group's.")] = None,
    reason: CancelReason = None,
    price: Annotated[str | None, typer.Option(metavar="AMOUNT", help="Needed to complete.")] = None,
    currency: Currency = "RUB",
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Move to another step, within its group or across groups."""
    to, money = PipelineStep.of(group, step), None if price is None else _money(price, currency)
    _change(lambda deals: deals.move(deal_id, to, reason, _person(by), money), as_json)


@app.command()
def book(deal_id: DealId, by: ByOrSystem = None, as_json: AsJson = False) -> None:
    """Application → Booking. The flat itself is held by booking events."""
    _change(lambda deals: deals.book(deal_id, by), as_json)


@app.command("return")
def return_to_application(deal_id: DealId, by: ByOrSystem = None, as_json: AsJson = False) -> None:
    """Booking → Application, after the booking ended."""
    _change(lambda deals: deals.return_to_application(deal_id, by), as_json)


@app.command()
def start_sale(
    deal_id: DealId,
    contract_type: ContractType = None,
    payment_method: PaymentMethod = None,
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Booking → Sale. The deal needs a contract type and a payment method."""
    terms = Terms(payment_method, contract_type)
    _change(lambda deals: deals.start_sale(deal_id, terms, _person(by)), as_json)


@app.command()
def complete(
    deal_id: DealId,
    price: Annotated[str, typer.Option(metavar="AMOUNT", help="Published, and never shown.")],
    by: Annotated[UUID, typer.Option(help="The deal's sell manager.")],
    currency: Currency = "RUB",
    as_json: AsJson = False,
) -> None:
    """Sale → Completed. The flat that the deal holds, or else its own if nobody has it, is Sold."""
    money = _money(price, currency)
    _change(lambda deals: deals.complete(deal_id, money, by), as_json)


@app.command()
def cancel(
    deal_id: DealId, reason: CancelReason = None, by: By = None, as_json: AsJson = False
) -> None:
    """Cancel, with a reason. A hold is released; a sold flat stays Sold until it is relisted."""
    _change(lambda deals: deals.cancel(deal_id, reason, _person(by)), as_json)


@app.command()
def erase(
    deal_id: DealId,
    reason: Annotated[str, typer.Option(help="Why. It is kept, so name nobody in it.")],
    by: common.By = None,
    as_json: AsJson = False,
) -> None:
    """Erase the free text of an ended deal and its documents, for good.

    That is the reasons for cancelling and rejecting, the names of steps, and the terms, with their
    copies in notifications and dead letters.
    """
    from ops.deals import erasing

    editor = editor_of(by)
    erased = with_database(lambda database: erasing.erase(database, deal_id, editor, reason))
    print_record(fields_of(erased), as_json)
    say("Messages that are already on Kafka, and backups, keep the text until they expire.")


@app.command("list")
def list_deals(
    developer: Annotated[
        UUID | None, typer.Option(help="As this tenant sees them: its own, once engaged.")
    ] = None,
    limit: Limit = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """List deals."""
    from persistence.deals.aggregates import DEALS

    found = read(lambda connection: DEALS.find(connection, None))
    rows = [deal for deal in found if not developer or deal.is_visible_to(developer)]
    columns = ["DealId", "PropertyObjectId", "Status", "Step", "UpdatedAt"]
    print_rows(rows[:limit], as_json, columns, if_empty="No deals.", as_csv=as_csv, limit=limit)


@app.command()
def show(deal_id: DealId, as_json: AsJson = False) -> None:
    """Show a deal."""
    from ops.deals.lookup import load_deal

    deal, _ = read(lambda connection: load_deal(connection, deal_id))
    _print(deal, as_json)


@app.command()
def timeline(deal_id: DealId, as_json: AsJson = False, as_csv: AsCsv = False) -> None:
    """Show every change of a deal and of its documents."""
    from ops.deals.lookup import load_timeline

    entries = read(lambda connection: load_timeline(connection, deal_id))
    columns = ["At", "Kind", "FromStatus", "ToStatus", "Step", "DocumentId", "ByUserId"]
    print_rows(entries, as_json, [*columns, "Author", "Reason"], as_csv=as_csv)


def _person(by: UUID | None) -> UUID:
    """Readers take a null user for the system."""

    return by or editor_of(None).user_id


def _money(price: str, currency: str) -> Money:
    try:
        return Money(Decimal(price), currency)
    except InvalidOperation:
        # Not typer's own check, whose message would repeat the amount.
        raise typer.BadParameter("expected digits and a point", param_hint="--price") from None


def _change(action: Callable[["Deals"], Awaitable[Deal]], as_json: bool) -> None:
    from ops.deals.deals import Deals

    _print(produce(lambda producer: action(Deals(producer))), as_json)


def _print(deal: Deal, as_json: bool) -> None:
    record = fields_of(deal)
    if not as_json:
        del record["Members"], record["Terms"]
        record |= {str(m.role): m.user_id for m in deal.members} | fields_of(deal.terms)
    print_record(record, as_json)
