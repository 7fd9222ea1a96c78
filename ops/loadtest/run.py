"""One run against a service that is already there: send, read, wait for the results, check."""

import asyncio
import time
from collections.abc import Callable
from typing import NoReturn

from infra.loops import until_one_ends
from infra.settings import Settings
from ops.loadtest.announcements import Announcements
from ops.loadtest.checker import Findings, check, span_of
from ops.loadtest.ids import Ids
from ops.loadtest.outages import persist
from ops.loadtest.problems import Fault
from ops.loadtest.reader import Reader
from ops.loadtest.result import Result, summarise
from ops.loadtest.sender import Sender
from ops.loadtest.wire import Script
from ops.loadtest.workload import Workload
from ops.monitoring.thresholds import SLA_S
from persistence.database import Database
from persistence.views import load_results

PATIENCE_S = 30.0

_CONNECT_S = 0.5
_POLL_S = 0.25
_QUERY_TIMEOUT_S = 300


async def run_load(
    settings: Settings,
    workload: Workload,
    ids: Ids,
    *,
    sla_s: float = SLA_S,
    patience_s: float = PATIENCE_S,
    on_progress: Callable[[int, int], None] = lambda sent, status_events: None,
) -> Result:
    """The objects of `ids` must be imported and untouched: see `ops.loadtest.objects`."""
    reader = Reader(settings, workload, ids)
    await persist(reader.skip_to_end)
    script = Script(workload, ids, time.time() + _CONNECT_S)
    sender, heard = Sender(settings, script), reader.announcements
    findings: list[Findings] = []

    async def send_and_check() -> None:
        await sender.run()
        findings.append(await await_results(settings, script, heard, patience_s))

    async def show_progress() -> NoReturn:
        while True:
            on_progress(sender.sent, heard.count)
            await asyncio.sleep(_POLL_S)

    await until_one_ends(send_and_check(), reader.run(), show_progress())
    on_progress(sender.sent, heard.count)
    return summarise(script, sender, heard, findings[0], sla_s)


async def await_results(
    settings: Settings, script: Script, heard: Announcements, patience_s: float = PATIENCE_S
) -> Findings:
    """Check once every result is in, or once none has come for `patience_s`."""
    database = Database(settings, "loadtest", timeout_s=_QUERY_TIMEOUT_S)
    workload = script.workload

    async def count() -> load_results.Tally:
        async with database.connection() as connection:
            return await load_results.tally(connection, span_of(script))

    reached, deadline = None, 0.0
    try:
        while True:
            await _until_quiet(heard)
            tally = await persist(count)
            if reached != (tally, heard.count):
                reached, deadline = (tally, heard.count), time.monotonic() + patience_s
            out_of_patience = time.monotonic() > deadline
            all_settled = tally.settled >= workload.events and heard.count >= tally.published
            if out_of_patience or (all_settled and tally.duplicates >= workload.duplicates):
                findings = await persist(lambda: check(database, script, heard))
                # Redeliveries swell the count of duplicates, so some of ours may still be to come.
                if out_of_patience or Fault.NO_RESULT not in findings.problems:
                    return findings
    finally:
        database.close()


async def _until_quiet(heard: Announcements) -> None:
    """Counting a long run's rows would slow its last events."""
    count = None
    while count != heard.count:
        count = heard.count
        await asyncio.sleep(_POLL_S)
