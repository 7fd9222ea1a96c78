"""`notifications list` and `cards list`: what the two consumers have produced."""

from typing import Annotated
from uuid import UUID

import typer

from domain.deals.deliveries import Card, Delivery, Notification
from ops.cli.common import AsJson, Limit, read
from ops.cli.lists import AsCsv
from ops.terminal.output import fields_of, print_rows

notifications = typer.Typer(help="What the members of deals were told.")
cards = typer.Typer(help="The system cards in the chats of deals.")

OfDeal = Annotated[UUID | None, typer.Option(help="Only this deal's.")]


@notifications.command("list")
def list_notifications(
    deal: OfDeal = None, limit: Limit = None, as_json: AsJson = False, as_csv: AsCsv = False
) -> None:
    """List notifications, oldest first."""
    _print(Notification, deal, limit, ["ChangedAt", "RecipientUserId", "Text"], as_json, as_csv)


@cards.command("list")
def list_cards(
    deal: OfDeal = None, limit: Limit = None, as_json: AsJson = False, as_csv: AsCsv = False
) -> None:
    """List cards, in each deal's order."""
    _print(Card, deal, limit, ["Sequence", "ChangedAt", "Text"], as_json, as_csv)


def _print(
    kind: type[Delivery],
    deal: UUID | None,
    limit: int | None,
    columns: list[str],
    as_json: bool,
    as_csv: bool,
) -> None:
    from persistence.deals import deliveries

    found = read(lambda connection: deliveries.find(connection, kind, deal, limit))
    rows = [{"MessageId": each.message_id} | fields_of(each.payload) for each in found]
    columns = columns if deal else ["DealId", *columns]
    print_rows(
        rows, as_json, columns, if_empty=f"No {kind.__name__.lower()}s.", as_csv=as_csv, limit=limit
    )
