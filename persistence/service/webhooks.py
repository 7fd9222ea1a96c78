"""The `webhooks` table: each is a receiver's address, and its cursor on the log of changes."""

import base64
import secrets
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import UUID

from persistence.database import Connection
from persistence.events import change_log
from persistence.events.change_log import Cursor

PATIENCE = timedelta(days=3)
SECRETS_OVERLAP = timedelta(days=1)
_MAX_FORMER_SECRETS = 5
_GONE = str(Cursor(0, 0))


class Webhook(NamedTuple):
    id: UUID
    name: str
    url: str
    tenant_id: UUID | None
    secret: str
    cursor: str
    message_id: UUID | None
    message_size: int | None
    last_error: str | None
    failing_since: datetime | None
    paused_at: datetime | None
    former_secrets: list[str]
    rotated_at: datetime | None

    def secrets_at(self, now: datetime) -> list[str]:
        is_rotating = self.rotated_at and now < self.rotated_at + SECRETS_OVERLAP
        return [self.secret, *self.former_secrets] if is_rotating else [self.secret]


_COLUMNS = ", ".join(Webhook._fields)


async def add(connection: Connection, name: str, url: str, tenant_id: UUID | None) -> str | None:
    """Give its secret, or None if the name is taken."""
    secret: str | None = await connection.fetchval(
        """
        insert into webhooks (name, url, tenant_id, secret, cursor) values ($1, $2, $3, $4, $5)
        on conflict do nothing returning secret
        """,
        *(name, url, tenant_id, _new_secret(), str(await change_log.head(connection))),
    )
    return secret


async def every(connection: Connection) -> list[Webhook]:
    rows = await connection.fetch(f"select {_COLUMNS} from webhooks order by name")
    return [Webhook(*row) for row in rows]


async def set_url(connection: Connection, name: str, url: str) -> Webhook | None:
    """One that is paused stays so. Any other starts afresh on its days of patience."""
    row = await connection.fetchrow(
        f"""
        update webhooks set id = default, url = $2,
            failing_since = case when paused_at is not null then failing_since end,
            last_error = case when paused_at is not null then last_error end
        where name = $1 returning {_COLUMNS}
        """,
        *(name, url),
    )
    return Webhook(*row) if row else None


async def rotate(connection: Connection, name: str) -> Webhook | None:
    """A repeated rotation keeps the oldest secret signing, as the receiver may have no other."""
    row = await connection.fetchrow(
        f"""
        update webhooks set id = default, secret = $2, rotated_at = now(),
            former_secrets = secret || case when now() < rotated_at + $3
                then former_secrets[cardinality(former_secrets) + 2 - $4:] else '{{}}' end
        where name = $1 returning {_COLUMNS}
        """,
        *(name, _new_secret(), SECRETS_OVERLAP, _MAX_FORMER_SECRETS),
    )
    return Webhook(*row) if row else None


async def remove(connection: Connection, name: str) -> bool:
    return await connection.execute("delete from webhooks where name = $1", name) != "DELETE 0"


async def resume(connection: Connection, name: str, *, refill: bool) -> bool:
    tag = await connection.execute(
        """
        update webhooks set id = default, paused_at = null, failing_since = null, last_error = null,
            cursor = coalesce($2, cursor)
        where name = $1
        """,
        *(name, _GONE if refill else None),
    )
    return tag != "UPDATE 0"


async def pause_all(connection: Connection, reason: str) -> list[str]:
    """Give the names of those that were not paused yet. Each keeps its cursor."""
    rows = await connection.fetch(
        """
        update webhooks set id = default, paused_at = now(), last_error = $1
        where paused_at is null returning name
        """,
        reason,
    )
    return sorted(row[0] for row in rows)


async def begin_message(connection: Connection, id: UUID, message_id: UUID, size: int) -> None:
    await connection.execute(
        "update webhooks set message_id = $2, message_size = $3 where id = $1", id, message_id, size
    )


async def advance(connection: Connection, id: UUID, cursor: Cursor | None) -> None:
    """Without a cursor, it records only that the receiver answers."""
    await connection.execute(
        """
        update webhooks set cursor = coalesce($2, cursor), message_id = null, message_size = null,
            failing_since = null, last_error = null
        where id = $1
        """,
        *(id, cursor and str(cursor)),
    )


async def record_failure(connection: Connection, id: UUID, error: str, *, is_final: bool) -> bool:
    """True if that has paused it."""
    is_paused = await connection.fetchval(
        """
        update webhooks set last_error = $2, failing_since = coalesce(failing_since, now()),
            paused_at = case when $3 or failing_since < now() - $4::interval then now() end
        where id = $1 returning paused_at is not null
        """,
        *(id, error, is_final, PATIENCE),
    )
    return bool(is_paused)


def _new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
