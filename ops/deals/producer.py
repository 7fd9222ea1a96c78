"""Commits a change of a deal or a document together with its timeline row and its events."""

from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from domain.deals.changes import ContractVersion, Transition, contract_versions, messages
from domain.deals.deal import Deal
from domain.deals.document import Document
from domain.errors import RefusedError
from infra.clock import new_id, utc_now
from infra.telemetry import Telemetry
from ops.deals.trace import traced
from persistence.database import Connection, Database
from persistence.deals import aggregates
from persistence.deals.aggregates import DEALS, DOCUMENTS, T
from persistence.events import outbox

_ATTEMPTS = 3


class Producer:
    def __init__(
        self,
        database: Database,
        telemetry: Telemetry,
        versions: Sequence[ContractVersion] | None = None,
    ) -> None:
        """Each event is published once per entry of `versions` that has a form for it.

        Without them, the settings say which versions there are.
        """
        self.settings = settings = database.settings
        self._database = database
        self._telemetry = telemetry
        listed = contract_versions(settings.deal_stage_versions, settings.document_status_versions)
        self._versions = listed if versions is None else versions

    async def commit(
        self, decide: Callable[[Connection, datetime], Awaitable[tuple[Transition[T], int] | T]]
    ) -> T:
        """`decide` gives a change and the version that it read. A lost check asks it again.

        For a change that was made before, it gives only the present state, and nothing is stored.
        """
        with traced() as cause:
            for _ in range(_ATTEMPTS):
                async with self._database.transaction() as connection:
                    decided = await decide(connection, utc_now())
                    if not isinstance(decided, tuple):
                        return decided
                    change, version = decided
                    if not await _save(connection, change.after, version):
                        continue
                    await aggregates.add_entry(connection, change.after.deal_id, change.entry)
                    ids = [new_id() for _ in change.events]
                    outgoing = list(messages(change, ids, self._versions, cause))
                    await outbox.add(connection, outgoing)
                self._log(change, ids)
                return change.after
        raise RefusedError(f"someone else changed it during each of {_ATTEMPTS} attempts")

    def _log(self, change: Transition[Any], message_ids: Sequence[UUID]) -> None:
        for event, message_id in zip(change.events, message_ids, strict=True):
            subject = {"EventType": event.event_type, "MessageId": message_id}
            self._telemetry.log(
                "info", "published", **subject, DealId=event.deal_id, **event.log_fields()
            )


async def _save(connection: Connection, state: Deal | Document, version: int) -> bool:
    if isinstance(state, Deal):
        return await DEALS.save(connection, state.deal_id, state, version)
    return await DOCUMENTS.save(connection, state.document_id, state, version)
