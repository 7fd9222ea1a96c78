"""Writes the actors' JSON log lines to standard output."""

import os
import sys
from contextlib import suppress
from queue import Full, Queue
from threading import Thread

_MAX_QUEUED_BLOCKS = 64
_FLUSH_TIMEOUT_S = 2.0


class LogWriter:
    """On its own thread: a reader that stops reading costs log lines, never the service."""

    def __init__(self) -> None:
        self._blocks: Queue[bytes | bytearray | None] = Queue(_MAX_QUEUED_BLOCKS)
        # Ray prints its own notices to standard output, which must hold nothing but JSON.
        self._output = os.dup(sys.stdout.fileno())
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        self._thread = Thread(target=self._drain, daemon=True)
        self._thread.start()

    def write(self, lines: bytes | bytearray) -> int:
        """Gives the number of lines that had to be dropped."""
        try:
            if lines:
                self._blocks.put_nowait(lines)
        except Full:
            return lines.count(b"\n")
        return 0

    def close(self) -> None:
        with suppress(Full):
            self._blocks.put(None, timeout=_FLUSH_TIMEOUT_S)
            self._thread.join(_FLUSH_TIMEOUT_S)

    def _drain(self) -> None:
        with suppress(OSError), os.fdopen(self._output, "wb") as output:
            while (block := self._blocks.get()) is not None:
                output.write(block)
                output.flush()
