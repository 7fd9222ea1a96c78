"""Tokens for Kafka's OAUTHBEARER sign-in, by OAuth's client credentials grant."""

import asyncio
import threading
import time
from functools import cache
from typing import Any

from aiokafka.abc import AbstractTokenProvider
from aiokafka.errors import AuthenticationFailedError

from infra.settings import Settings

_TIMEOUT_S = 5
_USED_SHARE_OF_LIFETIME = 0.8
_UNSTATED_LIFETIME_S = 60


class _ClientCredentials(AbstractTokenProvider):  # type: ignore[misc]
    """The SASL username and password are the client's id and secret."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._turn = threading.Lock()
        self._token = ""
        self._renew_at = 0.0

    def extensions(self) -> dict[str, str]:
        pairs = (self._settings.kafka_oauth_extensions or "").split(",")
        return dict(pair.strip().split("=", 1) for pair in pairs if pair)

    async def token(self) -> str:
        if time.time() >= self._renew_at:
            # In a thread, so that a probe which gives up still leaves the token for the next one.
            await asyncio.to_thread(self._renew)
        return self._token

    def _renew(self) -> None:
        """Raises a Kafka error, since any other ends aiokafka's background tasks for good."""
        if not self._turn.acquire(timeout=_TIMEOUT_S):
            raise _failure("does not answer")
        try:
            if time.time() >= self._renew_at:
                self._token, lifetime_s = self._fetch()
                self._renew_at = time.time() + lifetime_s * _USED_SHARE_OF_LIFETIME
        finally:
            self._turn.release()

    def _fetch(self) -> tuple[str, float]:
        # Heavy, and most deployments never need it.
        from authlib.integrations.requests_client import OAuth2Session, OAuthError

        settings = self._settings
        name, secret = settings.kafka_sasl_username, settings.kafka_sasl_password.get_secret_value()
        # Authlib form-encodes both, as RFC 6749 asks.
        session: Any = OAuth2Session(name, secret, scope=settings.kafka_oauth_scope)
        session.register_compliance_hook("access_token_response", _successful)
        try:
            with session:
                grant = session.fetch_token(
                    settings.kafka_oauth_token_url,
                    grant_type="client_credentials",
                    allow_redirects=False,
                    timeout=_TIMEOUT_S,
                )
            return grant["access_token"], float(grant.get("expires_in", _UNSTATED_LIFETIME_S))
        except (OAuthError, KeyError, TypeError, ValueError):
            raise _failure("gave no access_token") from None
        except OSError as error:
            raise _failure(f"could not be reached ({type(error).__name__})") from None


@cache
def token_provider(settings: Settings) -> AbstractTokenProvider:
    """All the clients and probes of a process share one token."""
    return _ClientCredentials(settings)


def _successful(response: Any) -> Any:
    if response.status_code != 200:
        raise _failure(f"answered {response.status_code}")
    return response


def _failure(problem: str) -> Exception:
    error: Exception = AuthenticationFailedError(f"CHESSBOARD_KAFKA_OAUTH_TOKEN_URL {problem}")
    return error
