"""Logs and counts what commands and the API have done. They run in processes of their own."""

import msgspec

from domain.objects.crm_events import CHESSBOARD
from infra import metrics
from infra.telemetry import Telemetry
from persistence.database import Database
from persistence.events import edit_log

_ENTRIES_PER_PASS = 2000


class EditLog:
    def __init__(self, database: Database, telemetry: Telemetry) -> None:
        self._database = database
        self._telemetry = telemetry

    async def report(self) -> None:
        async with self._database.connection() as connection:
            entries = await edit_log.take(connection, _ENTRIES_PER_PASS)
        for entry in entries:
            fields = msgspec.to_builtins(entry)
            if entry.consumer != CHESSBOARD.name:
                del fields["PropertyObjectId"]
            self._telemetry.log("info", "edit", **fields)
            self._telemetry.count(metrics.EDITS, action=entry.action)
