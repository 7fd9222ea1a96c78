"""What a person should do about each way in which Postgres fails."""

import socket
import ssl

import asyncpg

from persistence.database import LOCKED, TOO_SLOW

_DSN = "CHESSBOARD_POSTGRES_DSN"
_REMEDIES: dict[type[Exception] | tuple[type[Exception], ...], str] = {
    asyncpg.TooManyConnectionsError: (
        "Postgres is up, and has no connection left. Close idle sessions, or raise "
        "max_connections or the CONNECTION LIMIT of the role or the database."
    ),
    asyncpg.InvalidAuthorizationSpecificationError: (
        f"Correct the user and password in {_DSN}, or let them in through pg_hba.conf."
    ),
    asyncpg.InvalidCatalogNameError: f"Create the database, or correct its name in {_DSN}.",
    asyncpg.InsufficientPrivilegeError: "Give the role the grants that docs/deployment.md lists.",
    asyncpg.CannotConnectNowError: "Postgres is starting, stopping or recovering. Wait for it.",
    (asyncpg.ReadOnlySQLTransactionError, asyncpg.TargetServerAttributeNotMatched): (
        f"Point {_DSN} at the primary, and see that default_transaction_read_only is off."
    ),
    asyncpg.DiskFullError: "Make room on the disk of Postgres.",
    LOCKED: (
        "Another session has locked a row that this command needs. Run it again when that session "
        "has ended; `chessboard doctor` may name it."
    ),
    TOO_SLOW: "Postgres is up, and took too long over a statement. Try again.",
    (
        asyncpg.UndefinedObjectError,
        asyncpg.InvalidParameterValueError,
        asyncpg.ClientConfigurationError,
    ): f"Correct or remove that option in {_DSN}.",
    (ssl.SSLError, FileNotFoundError): f"Check sslmode and the certificate files in {_DSN}.",
    socket.gaierror: f"The host's name is unknown. Correct it in {_DSN}.",
    TimeoutError: f"Nothing answered in time. Check the network, and the host in {_DSN}.",
    OSError: f"Start Postgres, or correct {_DSN}.",
}


def remedy(error: BaseException) -> str:
    found = (text for kinds, text in _REMEDIES.items() if isinstance(error, kinds))
    return next(found, f"Check {_DSN}, and the log of Postgres.")
