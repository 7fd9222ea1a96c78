"""One flat, and all that the CRM, people, lists and the sweep can do to it."""

import json

from actors.shard.commands import Wake
from tests.api.support import row
from tests.support import crm
from tests.support.world import apply

REPAIR = "--apply", "--reason", "the CRM is right"


class Flat:
    def __init__(self, world, chessboard, id):
        self.id, self._world, self._chessboard, self._shard = id, world, chessboard, world.shard()

    async def hears(self, event, deal, t, **fields):
        """And every wait runs out."""
        await apply(self._shard, event(self.id, deal, t, **fields))
        await apply(self._shard, wakes=[Wake(self.id, cleared=crm.at(10**6))])

    async def sweep(self):
        stored = await self._world.flat(self.id)
        timer = stored["reserved_until"] or stored["booked_until"]
        await apply(self._shard, wakes=[Wake(self.id, expired_timer=timer)])

    async def edit(self, verb, *words):
        ran = await self._chessboard("objects", verb, self.id, "--reason", "our secret", *words)
        assert ran.code == 0, ran.err

    def row(self, **columns):
        return row(PropertyObjectId=str(self.id), **columns)

    async def read(self, verb, *words, **columns):
        file = self._world.settings.home / "rows.json"
        file.write_text(json.dumps([self.row(**columns)], default=str))
        return await self._chessboard("objects", verb, file, "--json", *words)

    async def reconcile(self, t, *words, **columns):
        await self._world.create_topics()
        return await self.read("reconcile", "--as-of", crm.at(t), *words, **columns)

    async def shown(self, *words):
        return (await self._chessboard("objects", "show", self.id, "--json", *words)).json

    async def off_sale(self):
        stored = await self._world.flat(self.id)
        return stored["status"], *stored["off_sale"]

    async def state(self):
        stored = await self._world.flat(self.id)
        return stored["status"], stored["hold_deal_id"]
