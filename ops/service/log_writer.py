"""Writes the actors' JSON log lines to standard output."""

import os
import sys
from contextlib import suppress
from queue import Full, Queue
from threading import Thread

from infra.telemetry import Report

_MAX_QUEUED_REPORTS = 64
_FLUSH_TIMEOUT_S = 2.0


class LogWriter:
    """On its own thread: a reader that stops reading costs log lines, never the service."""

    def __init__(self) -> None:
        self._reports: Queue[Report | None] = Queue(_MAX_QUEUED_REPORTS)
        # Ray prints its own notices to standard output, which must hold nothing but JSON.
        self._output = os.dup(sys.stdout.fileno())
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        self._thread = Thread(target=self._drain, daemon=True)
        self._thread.start()

    def write(self, report: Report) -> int:
        """Gives the number of lines that had to be dropped."""
        try:
            if report.log_lines:
                self._reports.put_nowait(report)
        except Full:
            return report.log_lines
        return 0

    def close(self) -> None:
        with suppress(Full):
            self._reports.put(None, timeout=_FLUSH_TIMEOUT_S)
            self._thread.join(_FLUSH_TIMEOUT_S)

    def _drain(self) -> None:
        with suppress(OSError), os.fdopen(self._output, "wb") as output:
            while (report := self._reports.get()) is not None:
                output.writelines(report.log_texts())
                output.flush()
