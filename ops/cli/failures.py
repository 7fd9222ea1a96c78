"""Which errors are shown as a message, and in what words."""

import socket
import ssl

from aiokafka.errors import KafkaError

from domain.errors import RefusedError
from infra.errors import UserError
from infra.loops import describe
from persistence.database import UNREACHABLE
from persistence.service.remedies import remedy


def explain(error: Exception) -> str | None:
    """None for an error that is our bug, which deserves its traceback."""
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, RefusedError):
        return f"Refused: {error}."
    if isinstance(error, KafkaError):
        return f"Kafka failed ({describe(error)}). Check the CHESSBOARD_KAFKA_* settings."
    network = (ConnectionError, TimeoutError, socket.gaierror, ssl.SSLError)
    if isinstance(error, OSError) and not isinstance(error, network):
        return str(error)
    if isinstance(error, UNREACHABLE):
        return f"Postgres failed ({describe(error)}). {remedy(error)}"
    return None
