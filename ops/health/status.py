"""The service at a glance, from whichever of Postgres and Kafka answers."""

import asyncio
from datetime import datetime

from actors.consumers import REPOSITORIES
from domain.wire.envelope import Wire
from infra.layouts import reading
from infra.loops import describe
from infra.settings import Settings
from ops.health import attention, broker, flow_items
from ops.health.item import Item
from ops.monitoring.thresholds import BARRIER_SHUT_S
from ops.servers.backends import open_database
from persistence.database import UNREACHABLE
from persistence.events.concerns import count_open
from persistence.objects import reconciliations
from persistence.service import jobs, pauses, services, shadow, upkeep, vitals
from persistence.service.jobs import JobHealth
from persistence.service.pauses import Brake, Pause
from persistence.service.services import Description
from persistence.views import letter_views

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
    attention: list[Item]
    running: bool | None = None
    services: list[Description]
    consumers: list[Group]
    jobs: list[JobHealth]
    """Those that are running."""
    outbox: Outbox | None = None
    objects: dict[str, int] | None = None
    unknown_objects: int | None = None
    """Objects that were never imported, and for which events wait."""
    open_concerns: dict[str, int] | None = None
    paused: Pause | None = None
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
    found = ServiceStatus(attention=[], services=[], jobs=[], consumers=groups)
    await asyncio.gather(_ask_postgres(settings, found), _ask_kafka(settings, found))
    if found.shadow_since and not settings.shadow:
        # Only the database knows that the lag to show is that of the shadow's groups.
        return await status(settings.model_copy(update={"shadow": True}))
    if found.kafka_error:
        found.attention.insert(0, attention.KAFKA_DOWN)
    return found


async def _ask_postgres(settings: Settings, found: ServiceStatus) -> None:
    try:
        async with (
            open_database(settings, timeout_s=_QUERY_TIMEOUT_S) as database,
            database.connection() as connection,
        ):
            found.attention = await attention.items(connection)
            copies = await services.running(connection)
            found.jobs = [job for job in await jobs.every(connection) if job.running]
            backlog = await upkeep.backlog(connection)
            found.objects = await vitals.objects_by_status(connection)
            _, found.unknown_objects = await letter_views.awaited_objects(connection, 1)
            found.open_concerns = await count_open(connection)
            found.paused = await pauses.current(connection, Brake.READING)
            found.sweep_paused = await pauses.current(connection, Brake.SWEEP)
            found.shadow_since = await shadow.since(connection)
            if last := await reconciliations.last(connection):
                found.last_reconciliation = Reconciliation(*last)
    except UNREACHABLE as error:
        found.postgres_error = describe(error)
        found.attention.insert(0, attention.postgres_trouble(error))
        return
    found.running, found.services = bool(copies), copies
    found.outbox = Outbox(backlog.outbox_rows, backlog.outbox_age_s, backlog.outbox_refused)
    ages_s = flow_items.barrier_ages_s(copies)
    for group in found.consumers:
        name = group.consumer
        group.running = name in ages_s
        if group.running:
            group.barrier_age_s, group.barrier_shut = ages_s[name], ages_s[name] > BARRIER_SHUT_S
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
