"""`doctor`'s check of who holds the service up."""

from ops.health.check import Check
from ops.health.item import counted
from persistence import schema
from persistence.database import Connection
from persistence.service import blockers
from persistence.service.blockers import Blocker, Transaction

_NAMED = 3


async def lock_checks(connection: Connection) -> list[Check]:
    found = await blockers.find(connection, schema.tables())
    return [*map(_check, found)] or [Check("locks", "ok", "no session keeps a lock that we need")]


def _check(blocker: Blocker) -> Check:
    holder, behind = blocker.transaction, blocker.behind
    detail = f"{_who(holder)} has locked {_what(blocker)}"
    if blocker.events_wait:
        detail += ", and events wait for it"
    if behind:
        # Another program's wait, such as an ALTER TABLE's, may be what the service queues behind.
        named = sorted(behind, key=lambda each: each.is_ours)[:_NAMED]
        names = ", ".join(f"{each.pid} {each.application}".strip() for each in named)
        more = ", …" if len(behind) > _NAMED else ""
        detail += f". Behind it: {counted(len(behind), 'session')} ({names}{more})"
    stops_the_service = holder.tables or blocker.events_wait or any(each.is_ours for each in behind)
    return Check("locks", "failed" if stops_the_service else "warning", detail, _fix(holder))


def _who(holder: Transaction) -> str:
    about = [f"user {holder.user}", holder.application, holder.state]
    if holder.age_s is not None:
        about.append(f"{holder.age_s} s old")
    name = f"session {holder.pid}"
    if holder.prepared_as:
        name = f"the prepared transaction {holder.prepared_as}"
    return f"{name} ({', '.join(filter(None, about))})"


def _what(blocker: Blocker) -> str:
    holder = blocker.transaction
    if holder.tables:
        return f"the table of {', '.join(holder.tables)}"
    if blocker.objects:
        return ", ".join(map(str, blocker.objects))
    return f"rows of {', '.join(holder.rows_of)}" if holder.rows_of else "what others need"


def _fix(holder: Transaction) -> str:
    if name := holder.prepared_as:
        return f"Have its program finish it, or run: rollback prepared {name}"
    return f"Have it commit or roll back, or run: select pg_terminate_backend({holder.pid})"
