"""How long `objects import` takes here, and in a checkout of another release.

python -m bench.lists CHECKOUT
"""

import asyncio
import csv
import json
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import median
from typing import Annotated, NamedTuple
from uuid import UUID

import typer
import uvloop
from pydantic import SecretStr

from bench.lab import sql
from infra.settings import Settings
from ops.local.stack import LocalStack, throwaway_stack
from ops.service.process import environment_of
from ops.terminal.output import print_rows, say

_MAX_RATIOS = {"unchanged": 1, "new prices": 1.5}
_HERE = Path(__file__).resolve().parent.parent
_HEADINGS = ("Корпус", "Секция", "Этаж", "Номер", "Комнат", "Площадь", "Цена", "Статус")
_STATUSES = ("Свободна", "Свободна", "Свободна", "Продана", "Продана", "Бронь")
_TENANT, _PROJECT = UUID(int=1), UUID(int=2)


class Step(NamedTuple):
    """An import. Each of its rows must be counted under `outcome`."""

    name: str
    file: Path
    rows: int
    outcome: str


def main(
    checkout: Annotated[Path, typer.Argument(exists=True, file_okay=False, resolve_path=True)],
    new_rows: Annotated[int, typer.Option(min=1)] = 500_000,
    stored_rows: Annotated[int, typer.Option(min=1, help="Unchanged, then repriced.")] = 100_000,
    rounds: Annotated[int, typer.Option(min=1)] = 3,
    ids: Annotated[bool, typer.Option(help="Whether the lists carry our ids.")] = True,
) -> None:
    """Each time is a whole process's.

    Exits with 1 if the unchanged list takes longer here, or the new prices over 1.5 times as long.
    """
    with throwaway_stack() as stack:
        new = _write(stack.home / "new.csv", new_rows, ids)
        stored = _write(stack.home / "stored.csv", stored_rows, ids)
        repriced = _write(stack.home / "repriced.csv", stored_rows, ids, rise=1000)
        series = (
            [Step("new", new, new_rows, "Created")],
            [
                Step("", stored, stored_rows, "Created"),
                Step("unchanged", stored, stored_rows, "Unchanged"),
                Step("new prices", repriced, stored_rows, "Updated"),
            ],
        )
        seconds = uvloop.run(_alternate(stack, checkout, series, rounds))
    figures = [
        {"Rows": f"{step.rows:,} {step.name}"}
        | {"HereS": _summary(seconds[step, _HERE]), "ThereS": _summary(seconds[step, checkout])}
        for steps in series
        for step in steps
        if step.name
    ]
    print_rows(figures, as_json=False)
    is_met = all(
        median(seconds[step, _HERE]) <= _MAX_RATIOS[step.name] * median(seconds[step, checkout])
        for step in series[1]
        if step.name
    )
    raise typer.Exit(0 if is_met else 1)


async def _alternate(
    stack: LocalStack, other: Path, series: tuple[list[Step], ...], rounds: int
) -> dict[tuple[Step, Path], list[float]]:
    seconds = defaultdict(list)
    server, settings = _settings(stack, "postgres"), _settings(stack, "lists")
    for turn in range(rounds):
        for steps in series:
            for code in (other, _HERE) if turn % 2 else (_HERE, other):
                await sql(server, "create database lists")
                await _run(code, settings, "migrate")
                for step in steps:
                    seconds[step, code].append(took_s := await _time(code, settings, step))
                    say(f"{code}: {step.rows:,} rows {step.outcome} in {took_s:.1f} s")
                await sql(server, "drop database lists with (force)")
    return seconds


async def _time(code: Path, settings: Settings, step: Step) -> float:
    await sql(settings, "vacuum analyze")
    await sql(settings, "checkpoint")
    owners = "--tenant", str(_TENANT), "--project", str(_PROJECT)
    began = time.monotonic()
    printed = await _run(code, settings, "objects", "import", str(step.file), *owners, "--json")
    took_s = time.monotonic() - began
    if (counted := json.loads(printed)[step.outcome]) != step.rows:
        raise RuntimeError(f"{code} counts {counted} of {step.rows} rows as {step.outcome}")
    return took_s


async def _run(code: Path, settings: Settings, *words: str) -> bytes:
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "ops.cli", *words),
        cwd=code,
        env=environment_of(settings) | {"PYTHONPATH": str(code)},
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
    )
    printed, said = await process.communicate()
    if process.returncode:
        raise RuntimeError(f"{words[0]} failed in {code}: {said.decode()}")
    return printed


def _settings(stack: LocalStack, database: str) -> Settings:
    dsn = f"{stack.postgres_dsn.rpartition('/')[0]}/{database}"
    return Settings.model_construct(
        postgres_dsn=SecretStr(dsn), kafka_bootstrap=stack.kafka_bootstrap, home=stack.home
    )


def _write(path: Path, count: int, has_ids: bool, rise: int = 0) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, delimiter=";")
        writer.writerow(("PropertyObjectId", *_HEADINGS)[not has_ids :])
        writer.writerows(row[not has_ids :] for row in _rows(count, rise))
    return path


def _rows(count: int, rise: int) -> Iterator[tuple[object, ...]]:
    """Buildings of 1,000 flats. Areas and prices seldom repeat, as in a real list."""
    random = Random(1)
    for index in range(count):
        building, number = divmod(index, 1000)
        yield (
            UUID(int=random.getrandbits(128), version=4),
            *(building + 1, number // 200 + 1, number % 200 // 8 + 1, number + 1),
            random.randrange(5),
            f"{random.uniform(20, 150):.2f}".replace(".", ","),
            random.randrange(4_000_000, 40_000_000) + rise,
            random.choice(_STATUSES),
        )


def _summary(seconds: list[float]) -> str:
    return f"{median(seconds):.1f} ({min(seconds):.1f} to {max(seconds):.1f})"


if __name__ == "__main__":
    typer.run(main)
