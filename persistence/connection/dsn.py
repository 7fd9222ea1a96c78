"""Reads a connection URL as libpq does.

asyncpg alone passes over some options that protect a connection, and sends others to the server.
libpq's own parser would refuse the server settings that a DSN may carry here.
"""

import configparser
import os
import re
import ssl
from itertools import cycle
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlencode

from infra.errors import UserError
from infra.settings import Settings

LOCAL_DSN_FILE = "dsn"
"""The local stack's Postgres keeps its DSN in this file of its folder."""

_CONNECT_TIMEOUT_S = 5.0
_URL = re.compile(
    r"\w+://(?:(?P<user>[^:@/]*)(?::(?P<password>[^@/]*))?@)?"
    r"(?P<hosts>[^/?]*)/?(?P<dbname>[^?]*)\??(?P<query>.*)"
)
_HOST = re.compile(r"(?:^|,)(\[[^]]*\]|[^:,]*):?(\d*)")
_FOR_ASYNCPG = re.compile(
    r"dbname|user|password|passfile|target_session_attrs|krbsrvname"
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
    "requiressl": ("0",),
    "sslcertmode": ("allow",),
    "sslcompression": ("0",),
    "sslsni": ("1",),
    **dict.fromkeys(("hostaddr", "replication", "require_auth", "requirepeer", "sslcrldir"), ()),
}
_ALIASES = {("ssl", "true"): ("sslmode", "require"), ("requiressl", "1"): ("sslmode", "require")}
_IN_ENVIRONMENT = ("service", "host", "port", *_UNSUPPORTED, "sslmode", "sslrootcert")
_SWITCH = re.compile(r"\s*(?:-c\s*|--)([\w.-]+)=((?:\\.|[^\s\\])*)\s*")


class Dsn(NamedTuple):
    urls: list[str]
    """One for each host, in the order given."""
    connect_timeout_s: float
    session: dict[str, str]
    """Server settings, such as `search_path`."""


def of(settings: Settings) -> Dsn:
    """Settings that name no server mean the local stack, as they do to a command."""
    if settings.postgres_dsn:
        return parse(settings.postgres_dsn.get_secret_value())
    local = settings.home / "postgres" / LOCAL_DSN_FILE
    if settings.kafka_bootstrap or not local.exists():
        raise UserError(
            "CHESSBOARD_POSTGRES_DSN is not set. Set it, or leave CHESSBOARD_KAFKA_BOOTSTRAP "
            "unset too and start the local stack with `chessboard local up`."
        )
    return parse(local.read_text())


def parse(text: str) -> Dsn:
    """Raises `UserError`, naming the option that cannot be honoured."""
    environment, given = _of_environment(), _of_url(text)
    options = environment | given
    if service := options.get("service"):
        options = environment | _of_service(service) | given
    options.pop("service", None)
    _settle_tls(options)
    hosts = _hosts(options.pop("host", ""), options.pop("port", ""))
    timeout_s = _connect_timeout_s(options.pop("connect_timeout", "0"))
    session = _switches(options.pop("options", ""))
    kept = {"target_session_attrs": "read-write"} if len(hosts) > 1 else {}
    for name, value in options.items():
        if _FOR_ASYNCPG.fullmatch(name):
            kept[name] = value
        elif name in _UNSUPPORTED:
            if value and value not in _UNSUPPORTED[name]:
                raise _refusal(name, "is not supported. Remove it, or its PG* variable")
        elif value and not _REPLACED.fullmatch(name):
            session[name] = value
    return Dsn([f"postgresql://?{urlencode(host | kept)}" for host in hosts], timeout_s, session)


def _of_url(text: str) -> dict[str, str]:
    url = _URL.fullmatch(text)
    assert url, "the settings have checked its form"
    hosts, ports = zip(*_HOST.findall(url["hosts"]), strict=True)
    parts = {name: url[name] for name in ("user", "password", "dbname")}
    parts |= {"host": ",".join(host.strip("[]") for host in hosts), "port": ",".join(ports)}
    options = {name: unquote(part) for name, part in parts.items() if part}
    # Not `parse_qsl`, to which a plus is a space.
    for pair in filter(None, url["query"].split("&")):
        name, _, value = map(unquote, pair.partition("="))
        name, value = _ALIASES.get((name, value), (name, value))
        options["dbname" if name == "database" else name] = value
    return options


def _of_environment() -> dict[str, str]:
    """Those that are judged here. asyncpg reads the others itself."""
    found = [
        (name, os.getenv(f"PG{name.replace('_', '').upper()}", "")) for name in _IN_ENVIRONMENT
    ]
    return dict(_ALIASES.get(pair, pair) for pair in found if pair[1])


def _of_service(name: str) -> dict[str, str]:
    services = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        services.read(os.getenv("PGSERVICEFILE") or Path.home() / ".pg_service.conf")
        return dict(services[name])
    except (configparser.Error, UnicodeError, KeyError):  # Its text may quote a password.
        raise _refusal("service", "names nothing that can be read in the service file") from None


def _settle_tls(options: dict[str, str]) -> None:
    if options.get("sslmode") == "":
        raise _refusal("sslmode", "is empty")
    if options.get("sslrootcert") == "system":
        if options.setdefault("sslmode", "verify-full") != "verify-full":
            raise _refusal("sslrootcert=system", "needs sslmode=verify-full")
        if not (bundle := ssl.get_default_verify_paths().cafile):
            raise _refusal("sslrootcert=system", "found no authorities. Set SSL_CERT_FILE")
        options["sslrootcert"] = bundle


def _hosts(host: str, port: str) -> list[dict[str, str]]:
    hosts, ports = host.split(","), port.split(",")
    if len(ports) not in (1, len(hosts)) or not re.fullmatch(r"[0-9,]*", port):
        raise _refusal("port", "must be one number, or one for each host")
    return [
        {"host": f"[{name}]" if name.count(":") > 1 else name, "port": number or "5432"}
        for name, number in zip((each.strip("[]") for each in hosts), cycle(ports))
    ]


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
