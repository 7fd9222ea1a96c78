"""`python -m bench.reconcile`: find and repair planted differences while events flow."""

import asyncio
import csv
import time
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from random import Random
from typing import Annotated, Any
from uuid import UUID

import typer
import uvloop

from bench.contenders import command, service
from bench.lab import Lab, open_lab, sql
from domain.state import Status
from infra.clock import utc_now
from infra.settings import Settings
from ops.editor import Editor
from ops.loadtest.ids import Ids
from ops.loadtest.run import run_load
from ops.loadtest.workload import Plan, generate
from ops.objects.importing import ObjectRow, import_objects
from ops.servers.backends import open_database
from ops.terminal.output import print_record

_PLANTED = 50
_LIMIT_S = 15
_BUSY_SHARE = 0.1
"""Of the flats. They get the events, and so change after the export."""
_LEAD_S = 3
_AUTHOR = "nightly"


def main(
    flats: Annotated[int, typer.Option(min=1000)] = 100_000,
    rate: Annotated[float, typer.Option(min=1, help="Events a second.")] = 1000,
) -> None:
    """Exits with 1 unless exactly the planted differences are repaired, in time, inside the SLA."""
    with open_lab() as lab:
        figures = uvloop.run(_measure(lab, flats, rate))
    print_record(figures, as_json=False)
    raise typer.Exit(0 if figures["Passed"] else 1)


async def _measure(lab: Lab, flats: int, rate: float) -> dict[str, object]:
    plan = Plan(rate=rate, duration_s=_LEAD_S + _LIMIT_S, objects=round(flats * _BUSY_SHARE))
    ids, as_of = Ids(), utc_now()
    quiet = [_row(ids, number, number, as_of) for number in range(flats - plan.objects)]
    in_crm = {row.id: row for row in quiet}
    # No flat that is sold here, as that repair needs --relist.
    unsold = [number for number, row in enumerate(quiet) if row.status is not Status.SOLD]
    for number in Random(1).sample(unsold, _PLANTED):
        in_crm[ids.objects[number]] = _row(ids, number, number + 1, as_of)
    planted = {row.id for row in quiet if row != in_crm[row.id]}
    busy = [
        ObjectRow(lab.ids.objects[n], ids.tenant, ids.tenant, status=Status.FREE)
        for n in range(plan.objects)
    ]

    async with lab.trial(plan.objects) as settings:
        async with open_database(settings) as database:
            await import_objects(database, quiet, Editor("talent"), as_of=as_of)
        export = _write(settings.home / "export.csv", [*in_crm.values(), *busy])
        async with service(settings):
            exported_at = utc_now()
            load = asyncio.create_task(run_load(settings, generate(plan), lab.ids))
            await asyncio.sleep(_LEAD_S)
            began = time.monotonic()
            report = await _reconcile(settings, export, exported_at, "--apply", "--reason", "bench")
            took_s = time.monotonic() - began
            result = await load
            again = await _reconcile(settings, export, exported_at)
        user_id = Editor(_AUTHOR).user_id
        written = await sql(
            settings,
            f"""
            select id from objects where updated_by_user_id = '{user_id}'
            union select entity_id from history where author = '{_AUTHOR}'
            """,
        )
    found = {UUID(each["PropertyObjectId"]) for each in report["Differences"]}
    touched = {row[0] for row in written}
    is_exact = found == touched == planted and not again["Differences"]
    return {
        "Compared": report["Compared"],
        "ChangedSince": report["ChangedSince"],
        "Planted": len(planted),
        "Found": len(found & planted),
        "Repaired": report["Repaired"],
        "OthersTouched": len(touched - planted),
        "LeftAfterwards": len(again["Differences"]),
        "Seconds": round(took_s, 1),
        "SlowestEventSeconds": result.latency and round(result.latency.max_s, 3),
        "SlaHeld": result.passed,
        "Passed": is_exact and result.passed and took_s < _LIMIT_S,
    }


def _row(ids: Ids, number: int, turn: int, as_of: datetime) -> ObjectRow:
    """Consecutive turns give different states."""
    statuses: Sequence[Status] = (
        Status.FREE,
        Status.RESERVED,
        Status.RESERVED,
        Status.BOOKED,
        Status.SOLD,
    )
    status, until = statuses[turn % len(statuses)], as_of + timedelta(days=1)
    return ObjectRow(
        ids.objects[number],
        ids.tenant,
        ids.projects[number // 1000],
        status=status,
        hold_deal_id=ids.deals[turn],
        reserved_until=until,
        booked_until=until,
    )


def _write(path: Path, rows: Iterable[ObjectRow]) -> Path:
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(
            ("PropertyObjectId", "Status", "HoldDealId", "ReservedUntil", "BookedUntil")
        )
        writer.writerows(
            (
                row.id,
                row.status or Status.FREE,
                row.hold_deal_id,
                row.reserved_until,
                row.booked_until,
            )
            for row in rows
        )
    return path


async def _reconcile(settings: Settings, export: Path, as_of: datetime, *options: str) -> Any:
    words = "objects", "reconcile", str(export), "--as-of", as_of.isoformat(), "--by", _AUTHOR
    return await command(settings, *words, *options)


if __name__ == "__main__":
    typer.run(main)
