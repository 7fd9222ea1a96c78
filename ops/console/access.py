"""Who may see the console."""

import hmac
from base64 import b64decode
from ipaddress import ip_address
from urllib.parse import urlsplit

from aiohttp import hdrs, web

from infra.settings import Settings

_OFF = "The console is off: beyond loopback it needs a token. Set CHESSBOARD_CONSOLE_TOKEN."
_SIGN_IN = (
    "The token is missing, wrong or no longer valid. Reload the page, and sign in with any user "
    "name and CHESSBOARD_CONSOLE_TOKEN as the password."
)


def announcement(settings: Settings, url: str) -> str:
    """What `run` says about its port."""
    if not _is_on(settings):
        return f"/metrics, /healthz and /readyz: {url}\n{_OFF}"
    sign_in = " (the console's password is its token)" if settings.console_token else ""
    return f"Console, /metrics, /healthz and /readyz: {url}{sign_in}"


def admit(request: web.Request, settings: Settings) -> None:
    """Raise the HTTP error that turns the request away, if there is one."""
    if not _is_on(settings):
        raise web.HTTPForbidden(text=_OFF)
    if token := settings.console_token.get_secret_value():
        offered = _offered_token(request.headers.get(hdrs.AUTHORIZATION, ""))
        if not hmac.compare_digest(offered, _bytes(token)):
            raise web.HTTPUnauthorized(
                text=_SIGN_IN,
                headers={hdrs.WWW_AUTHENTICATE: 'Basic realm="chessboard", charset="UTF-8"'},
            )
    # Any web site can point its own name at 127.0.0.1, and then read this port from a browser.
    elif not _is_loopback(_host_name(request.headers.get(hdrs.HOST, ""))):
        raise web.HTTPForbidden(
            text="Open the console as localhost or 127.0.0.1, or set CHESSBOARD_CONSOLE_TOKEN."
        )


def _is_on(settings: Settings) -> bool:
    return bool(settings.console_token) or _is_loopback(settings.http_host)


def _offered_token(authorization: str) -> bytes:
    scheme, _, credentials = authorization.partition(" ")
    if scheme.lower() == "bearer":
        return _bytes(credentials.strip())
    try:
        return b64decode(credentials).partition(b":")[2] if scheme.lower() == "basic" else b""
    except ValueError:
        return b""


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _host_name(header: str) -> str:
    try:
        return urlsplit(f"//{header}").hostname or ""
    except ValueError:
        return ""


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
