"""The `api_tokens` table. It holds a token's hash, never the token."""

import secrets
from datetime import datetime
from hashlib import sha256
from uuid import UUID

from domain.access import Scope
from domain.wire.envelope import Wire
from persistence.database import Connection

_PREFIX = "chb_"  # Lets a secret scanner know one.
_TOKENS = "select name, scope, tenant_id, created_at from api_tokens"


class Token(Wire):
    name: str
    scope: str
    tenant_id: UUID | None
    """None for a token that reaches every tenant."""
    created_at: datetime


async def create(
    connection: Connection, name: str, scope: Scope, tenant_id: UUID | None
) -> str | None:
    """Give the new token's secret, or None if the name is taken."""
    secret = _PREFIX + secrets.token_urlsafe(32)
    created = await connection.fetchval(
        """
        insert into api_tokens (name, sha256, scope, tenant_id) values ($1, $2, $3, $4)
        on conflict (name) do nothing returning true
        """,
        name,
        _hashed(secret),
        scope,
        tenant_id,
    )
    return secret if created else None


async def by_secret(connection: Connection, secret: str) -> Token | None:
    row = await connection.fetchrow(f"{_TOKENS} where sha256 = $1", _hashed(secret))
    return Token(*row) if row else None


async def every(connection: Connection) -> list[Token]:
    return [Token(*row) for row in await connection.fetch(f"{_TOKENS} order by name")]


async def revoke(connection: Connection, name: str) -> bool:
    """False if no token has the name."""
    return await connection.execute("delete from api_tokens where name = $1", name) != "DELETE 0"


def _hashed(secret: str) -> bytes:
    """A secret is 256 random bits, so it needs no salt and no slow hash."""
    return sha256(secret.encode(errors="replace")).digest()
