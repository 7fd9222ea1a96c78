"""The sweep: frees the holds whose timers ran out and whose release never came."""

from datetime import timedelta

from actors.shard.commands import Wake
from actors.shard.routing import ShardPool
from actors.supervisor.barrier import Barrier
from domain.objects.crm_events import CHESSBOARD
from infra.clock import utc_now
from infra.settings import Settings
from persistence.database import Database
from persistence.objects import objects
from persistence.rollbacks import lineage
from persistence.service import pauses

_MAX_HOLDS = 20_000


class Sweep:
    def __init__(
        self, settings: Settings, database: Database, barrier: Barrier, shards: ShardPool
    ) -> None:
        self._grace = timedelta(seconds=settings.sweep_grace_s)
        self._silence = timedelta(seconds=settings.sweep_silence_s)
        self._database = database
        self._barrier = barrier
        self._shards = shards

    async def run_once(self) -> None:
        """Waits for the barrier first, since a confirmation may be in the backlog."""
        async with self._database.connection() as connection:
            now = utc_now()
            if expired := await objects.expired_holds(connection, now - self._grace, 1):
                # An empty topic proves nothing while the CRM's own outbox is stuck.
                heard_at = await objects.last_event_at(connection, CHESSBOARD.name)
                before = min(now - self._grace, max(heard_at, now - self._silence))
                expired = await objects.expired_holds(connection, before, _MAX_HOLDS)
        if not expired:
            return
        await self._barrier.passed(utc_now())
        # Asked last, because that wait can be long, and an outage is when people pause the sweep.
        async with self._database.connection() as connection:
            if any([await pauses.current(connection, brake) for brake in pauses.Brake]):
                return
            if not await lineage.is_whole(connection):
                return
        await self._shards.wake(Wake(flat, expired_timer=timer) for flat, timer in expired)
