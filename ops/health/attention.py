"""All that needs a person. `status`, the console's overview and the API show this one list.

To add a kind of item, write a function that yields it, and put that in `_SOURCES`.
"""

import shlex
from collections.abc import AsyncIterator

from infra.clock import utc_now
from ops.health import flat_items, flow_items, rollback_items
from ops.health.item import DEPENDENCY, DOCTOR, PERSON, RECONCILE, Item, counted
from ops.health.overdue_jobs import overdue_jobs
from ops.monitoring.thresholds import RECONCILIATION_OVERDUE_S
from ops.terminal.output import plain
from persistence.database import LOCKED, TOO_SLOW, Connection
from persistence.objects import reconciliations
from persistence.service import tokens, webhooks

_DIFFERS = "The board differs from the CRM"

POSTGRES_DOWN = Item(
    "postgres-down", "Postgres does not answer. Events wait in Kafka.", DOCTOR, DEPENDENCY
)
KAFKA_DOWN = Item(
    "kafka-down", "Kafka does not answer, so no event is read or published.", DOCTOR, DEPENDENCY
)


def postgres_trouble(error: BaseException) -> Item:
    """A server that ends a statement, or refuses a lock, does answer."""
    if isinstance(error, LOCKED + TOO_SLOW):
        text = "Postgres is up, but a query took too long. Another session may have locked a table."
        return Item("postgres-blocked", text, DOCTOR, DEPENDENCY)
    return POSTGRES_DOWN


async def items(connection: Connection) -> list[Item]:
    """What Postgres knows of. The caller knows which server does not answer."""
    return [item for source in _SOURCES async for item in source(connection)]


async def _reconciliation(connection: Connection) -> AsyncIterator[Item]:
    if not (last := await reconciliations.last(connection)):
        return
    when = f"The last reconciliation, at {plain(last.finished_at)},"
    if last.remaining:
        text = f"{when} left {counted(last.remaining, 'difference')} from the CRM."
        yield Item("differences", text, RECONCILE, _DIFFERS)
    elif (utc_now() - last.finished_at).total_seconds() > RECONCILIATION_OVERDUE_S:
        yield Item("reconciliation-overdue", f"{when} is over a day old.", RECONCILE, _DIFFERS)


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


async def _tokens(connection: Connection) -> AsyncIterator[Item]:
    for token in await tokens.expiring(connection):
        verb = "expired" if token.has_expired(utc_now()) else "expires"
        used = f"last used at {plain(token.last_used_at)}" if token.last_used_at else "never used"
        text = (
            f"The token {token.name} {verb} at {plain(token.expires_at)}, and was {used}. If its "
            "program still needs one, make another with `chessboard tokens create`. Then revoke "
            "this one."
        )
        revoke = f"chessboard tokens revoke {shlex.quote(token.name)}"
        yield Item("token-expiring", text, revoke, PERSON)


_SOURCES = (
    rollback_items.repair,
    flow_items.brakes,
    flow_items.service,
    overdue_jobs,
    flow_items.backlogs,
    flow_items.outbox,
    flat_items.open_concerns,
    flat_items.doubts,
    flat_items.dead_letters,
    flat_items.unknown_objects,
    _reconciliation,
    _webhooks,
    _tokens,
)
