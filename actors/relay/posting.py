"""One signed POST to a webhook's receiver. Of the answer, only its status and Retry-After count."""

import asyncio
import ssl
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from typing import NamedTuple
from uuid import UUID

from standardwebhooks import Webhook as Signer

from infra.clock import utc_now
from persistence.service.webhooks import Webhook

_ANSWER_S = 15
_MAX_RETRY_AFTER_S = 3600


class Failure(NamedTuple):
    error: str
    """It holds nothing of the URL or of the answer's text, since either may have a secret."""
    status: int | None = None
    retry_after_s: float = 0


async def post(hook: Webhook, message_id: UUID, body: bytes) -> Failure | None:
    import httpx  # Heavy, and many deployments have no webhook.

    id, now = f"msg_{message_id.hex}", utc_now()
    signatures = (Signer(secret).sign(id, now, body) for secret in hook.secrets_at(now))
    headers = {
        "content-type": "application/json",
        "user-agent": "pin-chessboard",
        "webhook-id": id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(signatures),
    }
    try:
        # No connection is used twice: stray bytes after one answer would spoil the next.
        client = httpx.AsyncClient(verify=_system_trust(), timeout=None)
    except (ValueError, ImportError, httpx.InvalidURL):
        return Failure("A proxy variable, such as HTTPS_PROXY or NO_PROXY, cannot be used")
    try:
        async with (
            asyncio.timeout(_ANSWER_S),
            client,
            client.stream("POST", hook.url, content=body, headers=headers) as answer,
        ):
            if answer.is_success:
                return None
            wait_s = _retry_after_s(answer.headers.get("retry-after", ""))
            return Failure(f"HTTP {answer.status_code}", answer.status_code, wait_s)
    except TimeoutError:
        return Failure(f"No answer in {_ANSWER_S} s")
    except httpx.ConnectError as error:
        return Failure(f"No connection: {error}")
    except Exception as error:  # One receiver's answer or URL must stop no other's sender.
        return Failure(type(error).__name__)


@cache
def _system_trust() -> ssl.SSLContext:
    return ssl.create_default_context()


def _retry_after_s(text: str) -> float:
    """From seconds or a date. Anything else asks for no wait."""
    wait_s = 0.0
    with suppress(ValueError, OverflowError):
        if text.isdecimal():
            wait_s = float(text)
        elif date := parsedate_tz(text):
            wait_s = mktime_tz(date) - utc_now().timestamp()
    return min(wait_s, _MAX_RETRY_AFTER_S)
