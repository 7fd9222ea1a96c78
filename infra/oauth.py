"""Tokens for Kafka's OAUTHBEARER sign-in, by OAuth's client credentials grant."""

import time
from base64 import b64encode
from http import HTTPStatus
from urllib.parse import quote_plus

import msgspec
from aiokafka.abc import AbstractTokenProvider
from aiokafka.errors import AuthenticationFailedError

from infra.settings import Settings

_TIMEOUT_S = 5
_USED_SHARE_OF_LIFETIME = 0.8


class _Grant(msgspec.Struct):
    access_token: str
    expires_in: float = 0


class ClientCredentials(AbstractTokenProvider):  # type: ignore[misc]
    """The SASL username and password are the client's id and secret."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._token = ""
        self._renew_at = 0.0

    async def token(self) -> str:
        if time.time() >= self._renew_at:
            grant = await self._ask()
            self._token = grant.access_token
            self._renew_at = time.time() + grant.expires_in * _USED_SHARE_OF_LIFETIME
        return self._token

    async def _ask(self) -> _Grant:
        """Raises a Kafka error, since any other ends aiokafka's background tasks for good."""
        import aiohttp  # Heavy, and most deployments never need it in an actor.

        settings = self._settings
        form = {"grant_type": "client_credentials"}
        if settings.kafka_oauth_scope:
            form["scope"] = settings.kafka_oauth_scope
        client = settings.kafka_sasl_username or "", settings.kafka_sasl_password.get_secret_value()
        # RFC 6749, 2.3.1: both are form-encoded before they are joined.
        basic = b64encode(":".join(map(quote_plus, client)).encode()).decode()
        try:
            async with aiohttp.request(
                "POST",
                settings.kafka_oauth_token_url or "",
                data=form,
                headers={"Authorization": f"Basic {basic}"},
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(_TIMEOUT_S),
            ) as response:
                if response.status == HTTPStatus.OK:
                    return msgspec.json.decode(await response.read(), type=_Grant, strict=False)
                problem = f"answered {response.status}"
        except msgspec.DecodeError:
            problem = "gave no access_token"
        except (aiohttp.ClientError, TimeoutError) as error:
            problem = f"could not be reached ({type(error).__name__})"
        raise AuthenticationFailedError(f"CHESSBOARD_KAFKA_OAUTH_TOKEN_URL {problem}")
