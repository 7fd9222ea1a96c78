"""The layout in which each topic's messages leave. The outbox holds them all in our own."""

from domain.wire.layout import PIN
from domain.wire.packing import Packer
from infra.layouts import input_layout, output_layout
from infra.settings import Settings

_CRM_TOPICS = "pin.crm."
_DEAD_LETTERS = "-dlq."


def packer_for(topic: str, settings: Settings) -> Packer | None:
    """None if the topic's messages go as they are stored."""
    if _DEAD_LETTERS in topic:
        return None
    # The deal commands write to the CRM's topics, which our own consumers must be able to read.
    layout = input_layout(settings) if topic.startswith(_CRM_TOPICS) else output_layout(settings)
    return None if layout == PIN else Packer(layout, topic)
