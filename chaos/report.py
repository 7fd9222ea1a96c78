"""What the drills print."""

import logging
import shutil
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

import typer
from aiokafka.errors import KafkaError

from chaos.rig import Rig, own_stack
from chaos.trial import Verdict
from infra.errors import UserError
from ops.local.stack import LocalStack
from ops.output import say, stdout

_MAX_EXAMPLES = 3


def run_drill(drill: Callable[[LocalStack, Path], bool]) -> None:
    """Give it a stack and a folder for logs, which stays if it fails. Exits with its result."""
    _quieten_kafka_clients()
    logs, passed = Path(tempfile.mkdtemp(prefix="chessboard-chaos-")), False
    try:
        say("Starting a throwaway Postgres and Kafka.")
        with own_stack() as stack:
            passed = drill(stack, logs)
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


def counts(tally: Mapping[str, int]) -> str:
    return ", ".join(f"{name}: {count:,}" for name, count in tally.items())


def print_problems(verdict: Verdict) -> None:
    for problem, flats in verdict.problems.items():
        examples = " ".join(map(str, flats[:_MAX_EXAMPLES]))
        stdout.print(f"  WRONG: {problem} {examples}".rstrip(), soft_wrap=True)


async def save_histories(rig: Rig, verdict: Verdict, logs: Path) -> None:
    """The database goes with the stack."""
    if flats := [flat for some in verdict.problems.values() for flat in some]:
        async with rig.database.connection() as connection:
            await connection.copy_from_query(
                "select * from history where entity_id = any($1) order by entity_id, id",
                flats,
                output=logs / "histories.csv",
                format="csv",
                header=True,
            )
