"""All that needs a person. `status` and the console's overview both show this one list.

To add a kind of item, write a function that yields it, and put that in `_SOURCES`.
"""

import shlex
from collections.abc import AsyncIterator, Sequence
from typing import cast
from uuid import UUID

from domain.objects.crm_events import CHESSBOARD
from domain.outcomes import Caution
from infra.clock import utc_now
from ops.dlq.advice import cause_in_words
from ops.health.item import DOCTOR, counted
from ops.health.item import Item as Item
from ops.health.overdue_jobs import overdue_jobs
from ops.monitoring.thresholds import BARRIER_SHUT_S, OUTBOX_STUCK_S, RECONCILIATION_OVERDUE_S
from ops.objects.naming import full_name
from ops.terminal.output import plain
from persistence.database import Connection
from persistence.events import concerns
from persistence.events.concerns import Concern
from persistence.objects import reconciliations
from persistence.service import pauses, services, upkeep, webhooks
from persistence.service.pauses import Brake, Pause
from persistence.views import letter_views, object_views

_CONCERNS_OF_A_KIND = 10
_FLATS_NAMED = 3

_RECONCILE = "chessboard objects reconcile FILE --as-of TIME"
_DEPENDENCY = "A dependency is down"
_PERSON = "Something needs a person"
_DIFFERS = "The board differs from the CRM"
_SALES: dict[str, tuple[str, str, str]] = {
    Caution.SALE_TERMINATED: (
        "The CRM cancelled deal {deal}, which may have bought {flat}. It stays Sold. Relist it if "
        "the CRM has no other buyer and the developer wants it back on sale. Otherwise "
        "acknowledge this.",
        "the sale was terminated",
        "it stays sold",
    ),
    Caution.SECOND_SALE: (
        "The CRM sold {flat} a second time, to deal {deal}. Relist it if the first sale was "
        "undone: it then stays Sold, to this deal. Otherwise acknowledge this, once the CRM's team "
        "has undone the second.",
        "the first sale was undone",
        "the second sale was undone",
    ),
}


POSTGRES_DOWN = Item(
    "postgres-down", "Postgres does not answer. Events wait in Kafka.", DOCTOR, _DEPENDENCY
)
KAFKA_DOWN = Item(
    "kafka-down", "Kafka does not answer, so no event is read or published.", DOCTOR, _DEPENDENCY
)


async def items(connection: Connection) -> list[Item]:
    """What Postgres knows of. The caller knows which server does not answer."""
    return [item for source in _SOURCES async for item in source(connection)]


async def about(connection: Connection, object_id: UUID) -> list[Item]:
    """One object's concerns."""
    found = await concerns.open_concerns(connection)
    own = [each for each in found if each.property_object_id == object_id]
    return [await _concern(connection, each) for each in own]


def barrier_ages_s(copies: Sequence[services.Description]) -> dict[str, float]:
    """By consumer. Each copy has a barrier, and any one of them ends the waits."""
    ages = [pair for copy in copies for pair in copy.barrier_age_s.items()]
    return dict(sorted(ages, reverse=True))


async def _pauses(connection: Connection) -> AsyncIterator[Item]:
    def since(pause: Pause) -> str:
        return f"since {plain(pause.paused_at)} by {pause.author} ({pause.reason})"

    if pause := await pauses.current(connection, Brake.READING):
        text = f"Reading is paused {since(pause)}. The board does not follow the CRM."
        yield Item("paused", text, "chessboard resume --dry-run", "The CRM sent wrong events")
    if pause := await pauses.current(connection, Brake.SWEEP):
        text = f"The sweep is paused {since(pause)}. Only the CRM ends a hold meanwhile."
        yield Item("sweep-paused", text, "chessboard sweep resume", "The CRM is silent")


async def _service(connection: Connection) -> AsyncIterator[Item]:
    copies, verbose = await services.running(connection), "chessboard status --verbose"
    if not copies:
        text = "The service is not running. Events wait in Kafka."
        yield Item("service-stopped", text, "chessboard run", _DEPENDENCY)
    elif not any(copy.ready for copy in copies):
        yield Item("service-not-ready", "The service is not consuming.", DOCTOR, _DEPENDENCY)
    if down := {each.name for copy in copies for each in copy.actors if each.state == "down"}:
        text = f"Actors are down: {', '.join(sorted(down))}. Ray starts them again."
        yield Item("actor-down", text, verbose, _DEPENDENCY)
    shut = [name for name, age_s in barrier_ages_s(copies).items() if age_s > BARRIER_SHUT_S]
    if shut and not await pauses.current(connection, Brake.READING):
        text = (
            f"The barrier of {' and '.join(sorted(shut))} has been shut for over {BARRIER_SHUT_S} "
            "s: events are unread, so no wait ends and no hold expires."
        )
        yield Item("barrier-shut", text, DOCTOR, "The barrier is stuck")


async def _outbox(connection: Connection) -> AsyncIterator[Item]:
    backlog, runbook = await upkeep.backlog(connection), "The outbox is stuck"
    if backlog.outbox_age_s > OUTBOX_STUCK_S:
        text = f"Changes have not reached Kafka for over {OUTBOX_STUCK_S} s. They are kept."
        yield Item("outbox-stuck", text, DOCTOR, runbook)
    if count := backlog.outbox_refused:
        text = f"Kafka refuses {counted(count, 'message')}. The log's outbox-refused says why."
        yield Item("outbox-refused", text, DOCTOR, runbook)


async def _letters(connection: Connection) -> AsyncIterator[Item]:
    for cause in await letter_views.causes(connection, letter_views.Filter()):
        wanted = letter_views.Filter(consumer=cause.consumer, codes=[cause.error_code])
        oldest = await letter_views.letters(connection, wanted, limit=_FLATS_NAMED)
        ids = [each.property_object_id for each in oldest if each.property_object_id]
        whose = "" if cause.consumer == CHESSBOARD.name else f" of {cause.consumer}"
        subject = f" about {await _flats(connection, ids, cause.entities)}" if ids else whose
        text = f"{counted(cause.count, 'dead letter')}{subject}: {cause_in_words(cause)}."
        command = f"chessboard dlq list --consumer {cause.consumer} --code {cause.error_code}"
        if len(oldest) == 1:
            command = f"chessboard dlq show {oldest[0].id}"
        flat = ids[0] if ids and cause.entities == 1 else None
        yield Item("dead-letters", text, command, "Dead letters are piling up", None, flat)


async def _unknown_objects(connection: Connection) -> AsyncIterator[Item]:
    ids, count = await letter_views.awaited_objects(connection, _FLATS_NAMED)
    if ids:
        text = f"Events wait for what was never imported: {await _flats(connection, ids, count)}."
        flat = ids[0] if count == 1 else None
        yield Item("unknown-objects", text, "chessboard objects import FILE", _PERSON, None, flat)


async def _concerns(connection: Connection) -> AsyncIterator[Item]:
    found = await concerns.open_concerns(connection)
    for kind in dict.fromkeys(each.kind for each in found):
        alike = [each for each in found if each.kind == kind]
        for each in alike[:_CONCERNS_OF_A_KIND]:
            yield (item := await _concern(connection, each))
        if rest := alike[_CONCERNS_OF_A_KIND:]:
            text = f"And {len(rest):,} more of the kind {kind}."
            yield Item(kind, text, "chessboard concerns list", item.runbook)


async def _concern(connection: Connection, concern: Concern) -> Item:
    kind, ack = concern.kind, f"chessboard concerns ack {concern.id} --reason"
    if kind in _SALES:
        (text, undone, stands), flat = _SALES[kind], cast(UUID, concern.property_object_id)
        text = text.format(deal=concern.deal_id, flat=await _flats(connection, [flat], 1))
        relist = f'chessboard objects relist {flat} --reason "{undone}"'
        return Item(kind, text, relist, _PERSON, f'{ack} "{stands}"', flat)
    if kind == "gap":
        text = (
            f"Kafka lost events before they were read. {concern.detail} Reconcile with a newer "
            "export of the CRM. Otherwise, if the CRM has sent them again, acknowledge this."
        )
        return Item(kind, text, _RECONCILE, "Offsets were lost", f'{ack} "they were sent again"')
    return Item(
        kind,
        concern.detail,
        f'{ack} "they were done again"',
        "Postgres was restored or failed over",
    )


async def _reconciliation(connection: Connection) -> AsyncIterator[Item]:
    if not (last := await reconciliations.last(connection)):
        return
    when = f"The last reconciliation, at {plain(last.finished_at)},"
    if last.remaining:
        text = f"{when} left {counted(last.remaining, 'difference')} from the CRM."
        yield Item("differences", text, _RECONCILE, _DIFFERS)
    elif (utc_now() - last.finished_at).total_seconds() > RECONCILIATION_OVERDUE_S:
        yield Item("reconciliation-overdue", f"{when} is over a day old.", _RECONCILE, _DIFFERS)


async def _webhooks(connection: Connection) -> AsyncIterator[Item]:
    for hook in await webhooks.every(connection):
        if hook.paused_at:
            text = (
                f"The webhook {hook.name} is paused since {plain(hook.paused_at)} "
                f"({hook.last_error}). Resume it once its receiver works. Otherwise remove it."
            )
            resume, remove = (
                f"chessboard webhooks {verb} {shlex.quote(hook.name)}"
                for verb in ("resume", "remove")
            )
            yield Item("webhook-paused", text, resume, "A webhook is paused", remove)


_SOURCES = (
    _pauses,
    _service,
    overdue_jobs,
    _outbox,
    _concerns,
    _letters,
    _unknown_objects,
    _reconciliation,
    _webhooks,
)


async def _flats(connection: Connection, ids: Sequence[UUID], total: int) -> str:
    stored = await object_views.several(connection, ids)
    names = {each: f"object {each}" for each in ids}
    names |= {flat.property_object_id: full_name(flat) for flat in stored}
    others = f" and {total - len(names):,} more" if total > len(names) else ""
    return ", ".join(names.values()) + others
