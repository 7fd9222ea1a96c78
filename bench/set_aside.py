"""`python -m bench.set_aside`: `resume --set-aside-until` over a backlog, beside a drain of it."""

import time
from statistics import median
from typing import Annotated

import typer
import uvloop

from bench.backlog import drain, uncommitted, until_drained
from bench.contenders import command, the_service
from bench.lab import WARM_UP_SHARE, Lab, open_lab
from bench.workloads import Backlog, Shape, backlog_of
from infra.errors import UserError
from ops.terminal.output import print_record

_LIMIT_DRAINS = 2
_EVENTS_PER_FLAT = 5


def main(
    events: Annotated[int, typer.Option(min=1000)] = 200_000,
    runs: Annotated[int, typer.Option(min=1, help="Of each, in turn. Medians are shown.")] = 1,
) -> None:
    """Exits with 1 if the command takes longer than two drains."""
    with open_lab() as lab:
        figures = uvloop.run(_measure(lab, events // _EVENTS_PER_FLAT, runs))
    print_record(figures, as_json=False)
    raise typer.Exit(int(figures["Drains"] > _LIMIT_DRAINS))


async def _measure(lab: Lab, flats: int, runs: int) -> dict[str, float]:
    warm_up = backlog_of(Shape.HISTORIES, round(flats * WARM_UP_SHARE / 10), lab.warm_up_ids)
    backlog, times = backlog_of(Shape.HISTORIES, flats, lab.ids), []
    for _ in range(runs):
        drained = await drain(lab, the_service(), warm_up, backlog)
        times.append((drained.seconds, *await _set_aside(lab, flats, backlog)))
    drain_s, command_s, caught_up_s = (round(median(each), 1) for each in zip(*times, strict=True))
    return {
        "Events": len(backlog.messages),
        "DrainSeconds": drain_s,
        "CommandSeconds": command_s,
        "CaughtUpSeconds": caught_up_s,
        "Drains": round(command_s / drain_s, 2),
    }


async def _set_aside(lab: Lab, flats: int, backlog: Backlog) -> tuple[float, float]:
    """How long the command takes, and how long until the service would read a fresh event."""
    contender = the_service()
    async with lab.trial(flats) as settings, contender.start(settings):
        await command(settings, "pause", "--reason", "a bad night")
        async with uncommitted(settings, backlog) as ends:
            pass
        began = time.monotonic()
        answer = await command(settings, "resume", "--set-aside-until", "0s")
        command_s = time.monotonic() - began
        if answer["SetAside"] != len(backlog.messages):
            raise UserError(f"Only {answer['SetAside']:,} events were set aside.")
        await until_drained(settings, contender, ends)
        return command_s, time.monotonic() - began


if __name__ == "__main__":
    typer.run(main)
