"""Reads a libpq connection URL. asyncpg alone would send most of its options to the server."""

import re
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from infra.errors import UserError

_CONNECT_TIMEOUT_S = 5.0
_FOR_ASYNCPG = re.compile(
    r"host|port|dbname|database|user|password|passfile|service|target_session_attrs|krbsrvname"
    r"|gsslib|ssl(mode|cert|key|rootcert|negotiation|crl|password)|ssl_m(in|ax)_protocol_version"
)
# Our own time limits, session names and encoding take the place of these.
_REPLACED = re.compile(
    r"keepalives(_idle|_interval|_count)?|(fallback_)?application_name|client_encoding"
)
# What asyncpg cannot do, with the values that ask for nothing.
_UNSUPPORTED = {
    "channel_binding": ("disable", "prefer"),
    "gssencmode": ("disable", "prefer"),
    "gssdelegation": ("0",),
    "load_balance_hosts": ("disable",),
    "sslcertmode": ("allow",),
    "sslcompression": ("0",),
    "sslsni": ("1",),
    **dict.fromkeys(("hostaddr", "replication", "require_auth", "requirepeer", "sslcrldir"), ()),
}
_SWITCH = re.compile(r"\s*(?:-c\s*|--)([\w.-]+)=((?:\\.|[^\s\\])*)\s*")


class Dsn(NamedTuple):
    urls: list[str]
    """One for each host, in the order given."""
    connect_timeout_s: float
    session: dict[str, str]
    """Server settings, such as `search_path`."""


def parse(text: str) -> Dsn:
    """Raises `UserError`, naming the option that cannot be honoured."""
    scheme, _, rest = text.partition("://")
    authority = re.split("[/?]", rest)[0]
    url = urlsplit(rest.removeprefix(authority))
    user, at, hosts = authority.rpartition("@")
    options = dict(parse_qsl(url.query))
    timeout_s = _connect_timeout_s(options.pop("connect_timeout", "0"))
    session = _switches(options.pop("options", ""))
    kept = {"target_session_attrs": "read-write"} if "," in hosts else {}
    for name, value in options.items():
        if _FOR_ASYNCPG.fullmatch(name):
            kept[name] = value
        elif name in _UNSUPPORTED:
            if value not in _UNSUPPORTED[name]:
                raise _refusal(name, "is not supported. Remove it")
        elif not _REPLACED.fullmatch(name):
            session[name] = value
    urls = [f"{scheme}://{user}{at}{host}{url.path}?{urlencode(kept)}" for host in hosts.split(",")]
    return Dsn(urls, timeout_s, session)


def _connect_timeout_s(value: str) -> float:
    if not re.fullmatch(r"-?[0-9]{1,6}", value):
        raise _refusal("connect_timeout", "must be a whole number of seconds")
    # libpq would wait for ever on zero, and a silent host would then never be tried again.
    return int(value) if int(value) > 0 else _CONNECT_TIMEOUT_S


def _switches(options: str) -> dict[str, str]:
    if _SWITCH.sub("", options).strip():
        raise _refusal("options", "takes only settings, each as `-c name=value`")
    return {
        name.replace("-", "_"): re.sub(r"\\(.)", r"\1", value)
        for name, value in _SWITCH.findall(options)
    }


def _refusal(option: str, problem: str) -> UserError:
    return UserError(f"CHESSBOARD_POSTGRES_DSN: the option `{option}` {problem}.")
