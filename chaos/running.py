"""What surrounds every drill: servers of its own, a folder for logs, and an exit status."""

import logging
import shutil
import tempfile
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TypeVar

import typer
from aiokafka.errors import KafkaError

from infra.errors import UserError
from ops.terminal.output import say

S = TypeVar("S")


def run_drill(servers: AbstractContextManager[S], drill: Callable[[S, Path], bool]) -> None:
    """Give it the servers and a folder for logs, which stays if it fails. Exits with its result."""
    _quieten_kafka_clients()
    logs, passed = Path(tempfile.mkdtemp(prefix="chessboard-chaos-")), False
    try:
        say("Starting a throwaway Postgres and Kafka.")
        with servers as running:
            passed = drill(running, logs)
    except UserError as error:
        say(str(error))
    finally:
        if passed:
            shutil.rmtree(logs)
        else:
            say(f"Logs and the histories of wrong objects are in {logs}.")
    raise typer.Exit(0 if passed else 1)


def _quieten_kafka_clients() -> None:
    """In an outage they log each retry, and asyncio logs each delivery that they abandon."""
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
    logging.getLogger("asyncio").addFilter(
        lambda record: not (record.exc_info and isinstance(record.exc_info[1], KafkaError))
    )
