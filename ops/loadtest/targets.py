"""The service that `chessboard loadtest` loads."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from domain.objects.crm_events import CHESSBOARD
from domain.wire.layout import PIN
from infra.errors import UserError
from infra.layouts import input_layout, output_layout
from infra.settings import Settings
from ops.local.stack import throwaway_stack
from ops.servers import backends
from ops.servers.topics import require_topics, topics_of
from ops.service.process import ServiceProcess


@contextmanager
def throwaway(say: Callable[[str], None]) -> Iterator[Settings]:
    """With default settings: nothing in the environment can point it at a real server."""
    say("Starting a throwaway Postgres, Kafka and service.")
    with throwaway_stack() as stack:
        settings = backends.prepare_throwaway(stack)
        with ServiceProcess(settings, stack.home / "service.log"):
            yield settings


@contextmanager
def deployment(say: Callable[[str], None]) -> Iterator[Settings]:
    settings = backends.current_settings(kafka=True)
    if input_layout(settings) != PIN or output_layout(settings) != PIN:
        raise UserError(
            "The load test writes and reads the `pin` layout only. Run it against a service "
            "on which CHESSBOARD_LAYOUT and CHESSBOARD_OUTPUT_LAYOUT are not set."
        )
    asyncio.run(require_topics(settings, topics_of([CHESSBOARD.name])))
    say(
        f"Loading the deployment at {settings.kafka_bootstrap}. The test's objects will stay there."
    )
    yield settings
