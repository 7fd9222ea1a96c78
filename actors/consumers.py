"""The consumer groups that the service can run, by name."""

from typing import Any

from actors.deals.bookings import BookingRepository
from actors.deals.messenger import MessengerRepository
from actors.deals.notifications import NotificationsRepository
from actors.objects.repository import ObjectRepository
from actors.shard.entity import Repository

REPOSITORIES: dict[str, type[Repository[Any]]] = {
    repository.consumer.name: repository
    for repository in (
        ObjectRepository,
        NotificationsRepository,
        MessengerRepository,
        BookingRepository,
    )
}
