"""`status`, `doctor` and `verify`."""

import asyncio
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer
from rich.text import Text

from ops.cli.common import AsJson, with_database
from ops.terminal.output import (
    plain,
    print_json,
    print_record,
    print_table,
    stdout,
)

if TYPE_CHECKING:
    from ops.health.status import Group, ServiceStatus
    from persistence.database import Database
    from persistence.service.jobs import JobHealth
    from persistence.service.services import ActorDescription
    from persistence.views.audit import Finding

app = typer.Typer()

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}
_BREACHES_SHOWN = 20
_NODE_ID_CHARS = 8


@app.command()
def status(
    check: Annotated[bool, typer.Option("--check", help="Exit 1 unless all is well.")] = False,
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="Also each actor and job, and idle consumers.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show all that needs a person, and then the running copies, the lag and the backlog."""
    from ops.health import status as health
    from ops.health.text import print_attention
    from ops.servers.backends import current_settings

    found = asyncio.run(health.status(current_settings()))
    if as_json:
        print_json(msgspec.to_builtins(found) | {"Concerns": [i.text for i in found.attention]})
    else:
        if not found.attention:
            stdout.print("All is well.", style="green")
        print_attention(found.attention)
        _print_copies(found, verbose)
        if verbose and found.jobs:
            stdout.print()
            print_table(["Job", "State", "Last success", "Last error"], map(_job_row, found.jobs))
        _print_backlog(found, verbose)
    if found.postgres_error or (check and found.attention):
        raise typer.Exit(1)


@app.command()
def doctor(as_json: AsJson = False) -> None:
    """Check the settings, Postgres, Kafka, the topics and Ray, and say what to fix."""
    from ops.health.doctor import examine

    checks = asyncio.run(examine())
    passed = all(check.result != "failed" for check in checks)
    if as_json:
        print_json({"Ok": passed, "Checks": checks})
    else:
        print_table(
            ["Check", "Result", "Detail"],
            ((each.name, _verdict(each.result), _lines(each.detail, each.fix)) for each in checks),
        )
    if not passed:
        raise typer.Exit(1)


@app.command()
def verify(as_json: AsJson = False) -> None:
    """Audit the stored invariants in one snapshot. Exits 1 on a breach."""
    from ops.objects.wrongly_free import wrongly_free
    from ops.servers.backends import current_settings
    from persistence.views.audit import audit

    async def check(database: "Database") -> list["Finding"]:
        return [*await audit(database, settings), await wrongly_free(database)]

    settings = current_settings()
    findings = with_database(check, settings, timeout_s=3600)
    passed = not any(finding.breaches for finding in findings)
    if as_json:
        print_json({"Ok": passed, "Checks": findings})
    else:
        _print_findings(findings)
    if not passed:
        raise typer.Exit(1)


def _verdict(result: str) -> Text:
    return Text(result, style=_COLOURS[result])


def _lines(*lines: str | None) -> Text:
    return Text("\n".join(plain(line) for line in lines if line))


def _print_copies(found: "ServiceStatus", verbose: bool) -> None:
    for copy in found.services:
        stdout.print()
        record = {
            "Service": f"{copy.id} ({'ready' if copy.ready else 'not ready'})",
            "Console": copy.url,
            "Ray dashboard": copy.dashboard_url or "off",
        }
        print_record(record, as_json=False)
        if verbose:
            print_table(["Actor", "State", "Pid", "Node", "Duty"], map(_actor_row, copy.actors))


def _actor_row(actor: "ActorDescription") -> tuple[object, ...]:
    node = actor.node and actor.node[:_NODE_ID_CHARS]
    return actor.name, actor.state, actor.pid, node, actor.label.removeprefix(f"{actor.name}: ")


def _job_row(job: "JobHealth") -> tuple[object, ...]:
    state = "OVERDUE" if job.overdue else "failing" if job.failing_since else "ok"
    error = job.last_error and f"{plain(job.last_error_at)} {job.last_error}"
    return job.name, state, job.last_success_at, error


def _print_backlog(found: "ServiceStatus", verbose: bool) -> None:
    main, *others = found.consumers
    others = [g for g in others if verbose or g.running or g.waiting_events or g.open_letters]
    rows = [
        (each.consumer, each.lag, _barrier(each), each.waiting_events, each.open_letters)
        for each in (main, *others)
    ]
    stdout.print()
    print_table(
        ["Consumer", "Lag", "Barrier", "Waiting", "Dead letters"],
        (["?" if cell is None else cell for cell in row] for row in rows),
    )
    record: dict[str, object] = {"Postgres": found.postgres_error, "Kafka": found.kafka_error}
    if (outbox := found.outbox) and found.objects:
        record |= {
            "Shadow": found.shadow_since
            and f"since {plain(found.shadow_since)}: nothing is published",
            "Outbox": f"{outbox.rows} rows, oldest {outbox.age_s:.1f} s, {outbox.refused} refused",
            "Objects": ", ".join(f"{count} {name}" for name, count in found.objects.items()),
            "Sweep": "paused" if found.sweep_paused or found.paused else "on",
            "Reconciled": last.finished_at if (last := found.last_reconciliation) else "never",
        }
    stdout.print()
    print_record({key: value for key, value in record.items() if value}, as_json=False)


def _barrier(group: "Group") -> str | None:
    if group.barrier_age_s is None:
        return "not running" if group.running is False else None
    return f"{'SHUT for' if group.barrier_shut else 'open, age'} {group.barrier_age_s:.1f} s"


def _print_findings(findings: "list[Finding]") -> None:
    print_table(
        ["Check", "Result", "Rule"],
        ((f.name, _verdict("failed" if f.breaches else "ok"), f.rule) for f in findings),
    )
    for finding in findings:
        if breaches := finding.breaches:
            stdout.print(f"\n{finding.name}: {len(breaches)} found", style="red")
            for breach in breaches[:_BREACHES_SHOWN]:
                stdout.print(plain(f"  {breach.id}  {breach.detail}"), soft_wrap=True)
            if len(breaches) > _BREACHES_SHOWN:
                stdout.print("  --json lists the rest.")
