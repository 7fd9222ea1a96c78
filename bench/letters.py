"""`python -m bench.letters`: `status` and `dlq list` beside a flood of open dead letters."""

import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import median
from typing import Annotated, NamedTuple

import asyncpg
import psutil
import typer
import uvloop

from bench.lab import Lab, open_lab, sql
from domain.outcomes import ErrorCode
from infra.settings import Settings
from ops.loadtest.ids import Ids
from ops.service.process import environment_of
from ops.terminal.output import print_table

_HERE = Path(__file__).parents[1]
_STATUS, _ONE_LETTER = "status", "dlq list --limit 1"
_LISTS = "dlq list", "dlq list --json", "dlq list --csv"
_STATUS_LIMIT_S = 2
_GROWTH_LIMIT_MB = 20
_LETTERS_PER_FLAT = 2

_PROJECTS = "insert into projects (id) select md5(n::text)::uuid from generate_series(0, 99) as n"
_FLATS = """
    insert into objects (
        id, tenant_id, project_id, status, status_changed_at, status_source, updated_by_user_id
    )
    select gen_random_uuid(), md5('')::uuid, md5((n % 100)::text)::uuid, 'Free', now(), 'Talent',
           md5('')::uuid
    from generate_series(1, $1) as n
"""
_LETTERS = f"""
    insert into dead_letters (
        consumer, fingerprint, entity_id, event_type, message_id, deal_id, event_at, record,
        error_code, reason
    )
    select 'chessboard', gen_random_uuid(), id, 'BookingCreatedEvent', gen_random_uuid(),
           gen_random_uuid(), now(), repeat('x', 700)::bytea, '{ErrorCode.SET_ASIDE}', 'set aside'
    from objects, generate_series(1, {_LETTERS_PER_FLAT}) order by 2
"""


class Cost(NamedTuple):
    seconds: float
    peak_mb: float


def main(
    letters: Annotated[int, typer.Option(min=_LETTERS_PER_FLAT)] = 200_000,
    runs: Annotated[int, typer.Option(min=1, help="Of each command. Medians are shown.")] = 3,
    against: Annotated[
        Path | None, typer.Option(exists=True, help="A checkout of another release to measure.")
    ] = None,
) -> None:
    """Exits with 1 if `status` takes 2 s, or a list takes 20 MB more than one of one letter."""
    checkouts = [_HERE, *([against.resolve()] if against else [])]
    with open_lab() as lab:
        costs = {each: uvloop.run(_measure(lab, each, letters, runs)) for each in checkouts}
    print_table(
        ["Code", "Command", "Seconds", "Peak MB"],
        (
            (checkout, command, round(cost.seconds, 1), round(cost.peak_mb))
            for checkout, own in costs.items()
            for command, cost in own.items()
        ),
    )
    ours = costs[_HERE]
    growth_mb = max(ours[command].peak_mb for command in _LISTS) - ours[_ONE_LETTER].peak_mb
    raise typer.Exit(int(ours[_STATUS].seconds >= _STATUS_LIMIT_S or growth_mb > _GROWTH_LIMIT_MB))


async def _measure(lab: Lab, checkout: Path, letters: int, runs: int) -> dict[str, Cost]:
    async with lab.trial(0, partial(_schema_of, checkout)) as settings:
        await sql(settings, _PROJECTS)
        await sql(settings, _FLATS, letters // _LETTERS_PER_FLAT)
        await sql(settings, _LETTERS)
        with suppress(asyncpg.UndefinedColumnError):  # A release that knows no doubt.
            await sql(settings, "update objects set status = 'Hidden', off_sale = '{Doubt}'")
        await sql(settings, "vacuum analyze")
        costs = {}
        for command in (_STATUS, _ONE_LETTER, *_LISTS):
            seconds, peaks_mb = zip(
                *(_run(checkout, settings, command) for _ in range(runs)), strict=True
            )
            costs[command] = Cost(median(seconds), median(peaks_mb))
    return costs


async def _schema_of(checkout: Path, settings: Settings, _objects: Mapping[Ids, int]) -> None:
    _run(checkout, settings, "migrate")


def _run(checkout: Path, settings: Settings, command: str) -> Cost:
    began, peak_bytes = time.monotonic(), 0
    with psutil.Popen(
        [sys.executable, "-m", "ops.cli", *command.split()],
        cwd=checkout,
        env=environment_of(settings) | {"PYTHONPATH": str(checkout)},
        stdout=subprocess.DEVNULL,
    ) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak_bytes = max(peak_bytes, process.memory_info().rss)
            time.sleep(0.02)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(time.monotonic() - began, peak_bytes / 1e6)


if __name__ == "__main__":
    typer.run(main)
