"""`notifications list` and `cards list`: what the two consumers have produced."""

from typing import Annotated
from uuid import UUID

import typer

from domain.deals.deliveries import Card, Notification
from ops.cli.output import AsJson

notifications = typer.Typer(help="What the members of deals were told.")
cards = typer.Typer(help="The system cards in the chats of deals.")

OfDeal = Annotated[UUID | None, typer.Option(help="Only this deal's.")]


@notifications.command("list")
def list_notifications(deal: OfDeal = None, as_json: AsJson = False) -> None:
    """List notifications, oldest first."""
    from ops.deals.terminal import print_deliveries

    print_deliveries(Notification, deal, ["ChangedAt", "RecipientUserId", "Text"], as_json)


@cards.command("list")
def list_cards(deal: OfDeal = None, as_json: AsJson = False) -> None:
    """List cards, in each deal's order."""
    from ops.deals.terminal import print_deliveries

    print_deliveries(Card, deal, ["Sequence", "ChangedAt", "Text"], as_json)
