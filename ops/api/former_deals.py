"""An object may have come from another tenant, whose deals its new owner must not learn."""

from collections.abc import Iterable
from typing import NamedTuple, Self
from uuid import UUID

from ops.api.calls import Call
from persistence.views import tenant_views


class FormerDeals(NamedTuple):
    ids: set[UUID]

    @classmethod
    async def of(cls, call: Call, object_ids: Iterable[UUID | None]) -> Self:
        """A token that reaches every tenant has none."""
        if call.tenant_id is None:
            return cls(set())
        known = {each for each in object_ids if each}
        async with call.shared.readers.connection() as connection:
            return cls(await tenant_views.former_deals(connection, call.tenant_id, known))

    def unless_former(self, deal_id: UUID | None) -> UUID | None:
        return None if deal_id in self.ids else deal_id

    def struck_from(self, text: str) -> str:
        for deal_id in self.ids:
            text = text.replace(str(deal_id), "(a former tenant's)")
        return text
