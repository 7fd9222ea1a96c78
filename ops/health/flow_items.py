"""What keeps events from flowing: a pause, a stopped actor, a backlog or a stuck outbox."""

from collections.abc import AsyncIterator, Sequence

from ops.health.item import DEPENDENCY, DOCTOR, Item, counted
from ops.monitoring.thresholds import BACKLOG_EVENTS, BARRIER_SHUT_S, OUTBOX_STUCK_S, SLA_S
from ops.terminal.output import plain
from persistence.database import Connection
from persistence.rollbacks import repairs
from persistence.service import pauses, services, upkeep
from persistence.service.pauses import Brake, Pause

_LAG = "Lag is over the SLA"


def barrier_ages_s(copies: Sequence[services.Description]) -> dict[str, float]:
    """By consumer. Each copy has a barrier, and any one of them ends the waits."""
    ages = [pair for copy in copies for pair in copy.barrier_age_s.items()]
    return dict(sorted(ages, reverse=True))


async def brakes(connection: Connection) -> AsyncIterator[Item]:
    def since(pause: Pause) -> str:
        return f"since {plain(pause.paused_at)} by {pause.author} ({pause.reason})"

    if pause := await pauses.current(connection, Brake.READING):
        text = (
            f"Reading is paused {since(pause)}. The board does not follow the CRM. If the CRM sent "
            "wrong events, resume with all that it created up to TIME set aside. Otherwise resume "
            "as it is. Both commands only preview: drop --dry-run to act."
        )
        set_aside = "chessboard resume --set-aside-until TIME --dry-run"
        as_it_is = "chessboard resume --dry-run"
        yield Item("paused", text, set_aside, "The CRM sent wrong events", as_it_is)
    if pause := await pauses.current(connection, Brake.SWEEP):
        text = f"The sweep is paused {since(pause)}. Only the CRM ends a hold meanwhile."
        yield Item("sweep-paused", text, "chessboard sweep resume", "The CRM is silent")


async def service(connection: Connection) -> AsyncIterator[Item]:
    copies, verbose = await services.running(connection), "chessboard status --verbose"
    if not copies:
        text = "The service is not running. Events wait in Kafka."
        yield Item("service-stopped", text, "chessboard run", DEPENDENCY)
    elif not any(copy.ready for copy in copies) and not await repairs.is_due(connection):
        yield Item("service-not-ready", "The service is not consuming.", DOCTOR, DEPENDENCY)
    if down := {each.name for copy in copies for each in copy.actors if each.state == "down"}:
        text = (
            f"Actors are down: {', '.join(sorted(down))}. Ray restarts one that has died, but not "
            "one that is frozen: if it stays down, restart the service."
        )
        yield Item("actor-down", text, verbose, DEPENDENCY)


async def backlogs(connection: Connection) -> AsyncIterator[Item]:
    """A stopped service and a pause have items of their own, and explain any backlog."""
    copies = await services.running(connection)
    if not copies or await pauses.current(connection, Brake.READING):
        return
    ages_s = barrier_ages_s(copies)
    if shut := [name for name, age_s in ages_s.items() if age_s > BARRIER_SHUT_S]:
        text = (
            f"The barrier of {' and '.join(sorted(shut))} has been shut for over {BARRIER_SHUT_S} "
            "s: events are unread, so no wait ends and no hold expires."
        )
        yield Item("barrier-shut", text, DOCTOR, "The barrier is stuck")
    for name in sorted(ages_s.keys() - shut):
        unread = min((copy.lag[name] for copy in copies if name in copy.lag), default=0)
        # Under steady load the barrier's age swings up to twice the time that an event waits.
        is_late = unread and ages_s[name] > 2 * SLA_S
        if is_late or unread >= BACKLOG_EVENTS:
            text = f"The consumer {name} is {counted(unread, 'event')} behind Kafka."
            yield Item("backlog", text, DOCTOR, _LAG)
    for name, waits in sorted((await upkeep.waits(connection)).items()):
        has_waiting = (
            f"The consumer {name} has {counted(waits.events, 'event')} waiting in Postgres"
        )
        if waits.late:
            text = f"{has_waiting}, {waits.late:,} of them overdue. A row may be locked."
            yield Item("waits-overdue", text, DOCTOR, _LAG)
        elif waits.events >= BACKLOG_EVENTS:
            text = f"{has_waiting} for earlier ones, which the CRM may have failed to send."
            yield Item("backlog", text, DOCTOR, _LAG)


async def outbox(connection: Connection) -> AsyncIterator[Item]:
    unsent, runbook = await upkeep.outbox(connection), "The outbox is stuck"
    if unsent.age_s > OUTBOX_STUCK_S:
        text = f"Changes have not reached Kafka for over {OUTBOX_STUCK_S} s. They are kept."
        yield Item("outbox-stuck", text, DOCTOR, runbook)
    if count := unsent.refused:
        text = f"Kafka refuses {counted(count, 'message')}. The log's outbox-refused says why."
        yield Item("outbox-refused", text, DOCTOR, runbook)
