"""The consumer groups that the service can run, by name."""

from typing import Any

from actors.deals.messenger import MessengerHandler
from actors.deals.notifications import NotificationsHandler
from actors.entity import Handler
from actors.object_handler import ObjectHandler

HANDLERS: dict[str, type[Handler[Any]]] = {
    handler.consumer.name: handler
    for handler in (ObjectHandler, NotificationsHandler, MessengerHandler)
}
