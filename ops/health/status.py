"""The service at a glance, from whichever of Postgres and Kafka answers."""

import asyncio
from collections.abc import Iterator
from datetime import datetime

from actors.consumers import REPOSITORIES
from domain.crm_events import CHESSBOARD
from domain.envelope import Wire
from infra.layouts import reading
from infra.loops import describe
from infra.settings import Settings
from ops.health import broker
from ops.monitoring.thresholds import BARRIER_SHUT_S, OUTBOX_STUCK_S
from ops.servers.backends import open_database
from ops.terminal.output import plain
from persistence import reconciliations, services, shadow, sweep_pause, upkeep, vitals
from persistence.concerns import count_open, count_unknown_objects
from persistence.database import UNREACHABLE
from persistence.services import Description
from persistence.sweep_pause import Pause

_QUERY_TIMEOUT_S = 10


class Group(Wire):
    """None stands for a figure whose server did not answer."""

    consumer: str
    group: str
    lag: int | None
    running: bool | None = None
    barrier_age_s: float | None = None
    barrier_shut: bool | None = None
    waiting_events: int | None = None
    open_letters: int | None = None


class Outbox(Wire):
    rows: int
    age_s: float
    refused: int


class Reconciliation(Wire):
    finished_at: datetime
    as_of: datetime
    remaining: int


class ServiceStatus(Wire, kw_only=True):
    running: bool | None = None
    services: list[Description]
    consumers: list[Group]
    outbox: Outbox | None = None
    objects: dict[str, int] | None = None
    unknown_objects: int | None = None
    """Objects that were never imported, and for which events wait."""
    open_concerns: dict[str, int] | None = None
    sweep_paused: Pause | None = None
    last_reconciliation: Reconciliation | None = None
    shadow_since: datetime | None = None
    postgres_error: str | None = None
    kafka_error: str | None = None


async def status(settings: Settings) -> ServiceStatus:
    groups = [
        Group(name, settings.kafka_prefix + reading(repository.consumer, settings).group, lag=None)
        for name, repository in REPOSITORIES.items()
    ]
    found = ServiceStatus(services=[], consumers=groups)
    await asyncio.gather(_ask_postgres(settings, found), _ask_kafka(settings, found))
    if found.shadow_since and not settings.shadow:
        # Only the database knows that the lag to show is that of the shadow's groups.
        return await status(settings.model_copy(update={"shadow": True}))
    return found


async def _ask_postgres(settings: Settings, found: ServiceStatus) -> None:
    try:
        async with (
            open_database(settings, timeout_s=_QUERY_TIMEOUT_S) as database,
            database.connection() as connection,
        ):
            copies = await services.running(connection)
            backlog = await upkeep.backlog(connection)
            found.objects = await vitals.objects_by_status(connection)
            found.unknown_objects = await count_unknown_objects(connection)
            found.open_concerns = await count_open(connection)
            found.sweep_paused = await sweep_pause.current(connection)
            found.shadow_since = await shadow.since(connection)
            if last := await reconciliations.last(connection):
                found.last_reconciliation = Reconciliation(*last)
    except UNREACHABLE as error:
        found.postgres_error = describe(error)
        return
    found.running, found.services = bool(copies), copies
    found.outbox = Outbox(backlog.outbox_rows, backlog.outbox_age_s, backlog.outbox_refused)
    for group in found.consumers:
        name = group.consumer
        ages_s = [copy.barrier_age_s[name] for copy in copies if name in copy.barrier_age_s]
        group.running = bool(ages_s)
        if ages_s:
            # Each copy has a barrier, and any one of them ends the waits.
            group.barrier_age_s = min(ages_s)
            group.barrier_shut = group.barrier_age_s > BARRIER_SHUT_S
        group.waiting_events = backlog.waiting.get(name, 0)
        group.open_letters = backlog.open_letters.get(name, 0)


async def _ask_kafka(settings: Settings, found: ServiceStatus) -> None:
    if not settings.kafka_bootstrap:
        found.kafka_error = "CHESSBOARD_KAFKA_BOOTSTRAP is not set"
        return
    try:
        survey = await broker.survey(settings)
    except broker.UNREACHABLE as error:
        found.kafka_error = describe(error)
        return
    for group in found.consumers:
        if positions := survey.positions[group.consumer]:
            group.lag = sum(position.lag for position in positions)


def concerns(found: ServiceStatus) -> list[str]:
    """What needs a person, each with its runbook."""
    notes = [
        (f"{server} does not answer ({error})", "A dependency is down")
        for server, error in (("Postgres", found.postgres_error), ("Kafka", found.kafka_error))
        if error
    ]
    if found.running is False:
        notes.append(("The service is not running", "A dependency is down"))
    elif found.services and not any(copy.ready for copy in found.services):
        notes.append(("The service is not consuming", "A dependency is down"))
    for group in found.consumers:
        whose = "" if group.consumer == CHESSBOARD.name else f" of {group.consumer}"
        if group.barrier_shut:
            text = f"The barrier{whose} has been shut for {group.barrier_age_s:.0f} s"
            notes.append((f"{text}, so no wait ends and no hold expires", "The barrier is stuck"))
        if group.open_letters:
            text = f"Open dead letters{whose}: {group.open_letters}"
            notes.append((text, "Dead letters are piling up"))
    if found.outbox and (found.outbox.refused or found.outbox.age_s > OUTBOX_STUCK_S):
        notes.append(("Committed messages are not reaching Kafka", "The outbox is stuck"))
    notes += _about_objects(found)
    return [f'{text}. Runbook: "{runbook}".' for text, runbook in notes]


def _about_objects(found: ServiceStatus) -> Iterator[tuple[str, str]]:
    if count := found.unknown_objects:
        yield f"Unknown objects for which events wait: {count}", "Something needs a person"
    for kind, count in (found.open_concerns or {}).items():
        if count:
            text = f"Open concerns of the kind {kind}: {count} (`chessboard concerns list`)"
            yield text, "Offsets were lost" if kind == "gap" else "Something needs a person"
    if pause := found.sweep_paused:
        text = f"The sweep is paused since {plain(pause.paused_at)} by {pause.author}"
        yield f"{text} ({pause.reason})", "The CRM is silent"
    if (last := found.last_reconciliation) and last.remaining:
        text = f"Differences that the last reconciliation left: {last.remaining}"
        yield text, "The board differs from the CRM"
