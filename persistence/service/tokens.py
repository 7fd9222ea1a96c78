"""The `api_tokens` table. It holds a token's hash, never the token."""

import secrets
from collections.abc import Collection
from datetime import datetime, timedelta
from hashlib import sha256
from uuid import UUID

from domain.access import Scope
from domain.wire.envelope import Wire
from persistence.database import Connection

_PREFIX = "chb_"  # Lets a secret scanner know one.
_COLUMNS = "name, scope, tenant_id, created_at, expires_at, last_used_at"
_TOKENS = f"select {_COLUMNS} from api_tokens"
_NOTICE = timedelta(days=14)
_USE_NOTED_EVERY = timedelta(minutes=1)


class Token(Wire):
    name: str
    scope: str
    tenant_id: UUID | None
    """None for a token that reaches every tenant."""
    created_at: datetime
    expires_at: datetime | None
    last_used_at: datetime | None
    """It may be a minute behind, so that a busy token does not cost a write for each request."""

    def has_expired(self, now: datetime) -> bool:
        return self.expires_at is not None and self.expires_at <= now

    def is_use_noted(self, now: datetime) -> bool:
        return self.last_used_at is not None and now - self.last_used_at < _USE_NOTED_EVERY


async def create(
    connection: Connection,
    name: str,
    scope: Scope,
    tenant_id: UUID | None,
    expires_at: datetime | None = None,
) -> str | None:
    """Give the new token's secret, or None if the name is taken."""
    secret = _PREFIX + secrets.token_urlsafe(32)
    created = await connection.fetchval(
        """
        insert into api_tokens (name, sha256, scope, tenant_id, expires_at)
        values ($1, $2, $3, $4, $5)
        on conflict (name) do nothing returning true
        """,
        name,
        _hashed(secret),
        scope,
        tenant_id,
        expires_at,
    )
    return secret if created else None


async def by_secrets(connection: Connection, given: Collection[str]) -> dict[str, Token]:
    """Unknown secrets are left out."""
    by_hash = {_hashed(secret): secret for secret in set(given)}
    query = f"select sha256, {_COLUMNS} from api_tokens where sha256 = any($1)"
    rows = await connection.fetch(query, list(by_hash))
    return {by_hash[row[0]]: Token(*row[1:]) for row in rows}


async def every(connection: Connection) -> list[Token]:
    return [Token(*row) for row in await connection.fetch(f"{_TOKENS} order by name")]


async def expiring(connection: Connection) -> list[Token]:
    """Those that have expired or soon will, earliest first."""
    query = f"{_TOKENS} where expires_at < now() + $1::interval order by expires_at, name"
    return [Token(*row) for row in await connection.fetch(query, _NOTICE)]


async def note_use(connection: Connection, names: Collection[str]) -> None:
    query = "update api_tokens set last_used_at = now() where name = any($1)"
    await connection.execute(query, names)


async def revoke(connection: Connection, name: str) -> bool:
    """False if no token has the name."""
    return await connection.execute("delete from api_tokens where name = $1", name) != "DELETE 0"


def _hashed(secret: str) -> bytes:
    """A secret is 256 random bits, so it needs no salt and no slow hash."""
    return sha256(secret.encode(errors="replace")).digest()
