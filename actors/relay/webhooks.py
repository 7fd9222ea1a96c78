"""Sends the feed to each webhook, in order and at least once. None waits for another."""

import asyncio
from bisect import bisect_right
from collections.abc import Callable, Iterable
from http import HTTPStatus
from itertools import accumulate
from typing import NoReturn
from uuid import UUID, uuid4

import msgspec

from actors.relay.posting import post
from domain.changes import ChangeKind
from infra.clock import utc_now
from infra.jobs import Job
from infra.loops import FIRST_DELAY_S, MAX_DELAY_S, keep_running
from infra.settings import Settings
from infra.telemetry import Telemetry
from persistence.database import Database
from persistence.events import change_log
from persistence.events.change_log import Cursor, CursorGoneError
from persistence.pool import Pool
from persistence.rollbacks import lineage
from persistence.service import webhooks
from persistence.service.webhooks import Webhook
from persistence.views import feed, object_listing
from persistence.views.feed import Audience, FeedItem
from persistence.views.object_listing import Wanted

_MAX_ITEMS = 100
_MAX_ITEMS_BYTES = 99_000  # Express refuses a body over 100 kB by default.
_MAX_SEARCHED = 10_000
_POLL_S, _UNUSED_POLL_S = 0.25, 2.0
# Sending a change costs a quarter of what applying it does, so a backlog of events goes first.
_SURGE_PER_S, _SURGE_REST_S = 3000, 1.0
_SESSION = {"plan_cache_mode": "force_custom_plan"}


class Webhooks:
    def __init__(self, settings: Settings, telemetry: Telemetry) -> None:
        self.telemetry = telemetry
        self.pool = Pool(
            Database(settings, "webhooks", timeout_s=5, session=_SESSION) for _ in range(2)
        )
        self.news = asyncio.Event()
        """Set, and replaced, when the log has grown."""
        self.is_surge = False

    async def run(self) -> NoReturn:
        await keep_running("webhooks", self._watch, self.telemetry)

    async def _watch(self, progressed: Callable[[], None]) -> NoReturn:
        senders: dict[UUID, asyncio.Task[None]] = {}
        head: Cursor | None = None
        try:
            while True:
                async with self.pool.connection() as connection:
                    active = {h.id: h for h in await webhooks.every(connection) if not h.paused_at}
                    # Asked last: rows that a restore has just brought may be another database's.
                    if active and not await lineage.is_whole(connection):
                        active = {}
                    was = head
                    head = await change_log.head(connection) if active else None
                    is_new = was != head
                    added = await change_log.behind(connection, was) if was and is_new else None
                self.is_surge = bool(added and added.changes > _SURGE_PER_S * _POLL_S)
                for id in senders.keys() - active:
                    senders.pop(id).cancel()
                for id in active.keys() - senders:
                    senders[id] = asyncio.create_task(self._send_to(active[id]))
                for sender in senders.values():
                    if sender.done():
                        sender.result()  # Postgres has failed it: all begin again from their rows.
                if is_new:
                    self.news.set()
                    self.news = asyncio.Event()
                progressed()
                await asyncio.sleep(_POLL_S if active else _UNUSED_POLL_S)
        finally:
            for sender in senders.values():
                sender.cancel()
            await asyncio.gather(*senders.values(), return_exceptions=True)
            self.pool.close()

    async def _send_to(self, hook: Webhook) -> None:
        with self.telemetry.job(f"webhook {hook.name}", every_s=None) as job:
            await _Sender(hook, self, job).run()


class _Sender:
    def __init__(self, hook: Webhook, all: Webhooks, job: Job) -> None:
        self._hook = hook
        self._job = job
        self._all = all
        self._audience = Audience(hook.tenant_id)
        self._max_bytes = _MAX_ITEMS_BYTES
        """Less, once the receiver has refused a message as too large."""

    async def run(self) -> None:
        after = Cursor.parse(self._hook.cursor)
        message_id, size = self._hook.message_id, self._hook.message_size
        while True:
            news = self._all.news
            try:
                after, has_more = await self._send_after(after, message_id, size)
            except CursorGoneError:
                after, has_more = await self._refill(), True
            message_id = size = None
            if not has_more:
                self._job.succeeded()
                await news.wait()
            if self._all.is_surge:
                await asyncio.sleep(_SURGE_REST_S)

    async def _send_after(
        self, after: Cursor, message_id: UUID | None, size: int | None
    ) -> tuple[Cursor, bool]:
        async with self._all.pool.connection() as connection:
            found = await feed.read(
                connection, after, self._audience, size or _MAX_ITEMS, searched=_MAX_SEARCHED
            )
            items = self._fitting(found.shown_to(self._audience))
            found = found.first(len(items))
            # A message that was begun earlier may be found in another shape: it is a new one then.
            if not message_id or len(items) != size:
                message_id = uuid4()
            if items:
                await webhooks.begin_message(connection, self._hook.id, message_id, len(items))
        if items and not await self._deliver(message_id, items):
            return after, True
        if found.next != after:
            await self._advance(found.next)
        return found.next, found.has_more

    async def _refill(self) -> Cursor:
        """Send every object. The stored cursor stays gone meanwhile, so a crash begins it again."""
        self._all.telemetry.log("warning", "webhook-refill", Name=self._hook.name)
        async with self._all.pool.connection() as connection:
            head = await change_log.head(connection)
        wanted, after, is_first = Wanted(tenant_id=self._hook.tenant_id), UUID(int=0), True
        while True:
            async with self._all.pool.connection() as connection:
                flats = await object_listing.matching(connection, wanted, _MAX_ITEMS, after)
            now, kind = utc_now(), ChangeKind.CREATED
            items = self._fitting(
                FeedItem(f.property_object_id, now, kind, object=f) for f in flats
            )
            if (items or is_first) and not await self._deliver(uuid4(), items, resets=is_first):
                continue
            await self._advance(None if items else head)
            if not items:
                return head
            after, is_first = flats[len(items) - 1].property_object_id, False

    def _fitting(self, items: Iterable[FeedItem]) -> list[msgspec.Raw]:
        """As many of the first items as one message holds, and at least one."""
        encoded = [msgspec.Raw(msgspec.json.encode(item)) for item in items]
        fit = bisect_right(list(accumulate(map(len, encoded))), self._max_bytes)
        return encoded[: max(fit, 1)]

    async def _advance(self, cursor: Cursor | None) -> None:
        async with self._all.pool.connection() as connection:
            await webhooks.advance(connection, self._hook.id, cursor)
        self._job.succeeded()

    async def _deliver(
        self, message_id: UUID, items: list[msgspec.Raw], *, resets: bool = False
    ) -> bool:
        """True once the receiver has it; False if it wants smaller messages. A pause cancels it."""
        body = msgspec.json.encode({"Items": items} | ({"Reset": True} if resets else {}))
        delay_s = FIRST_DELAY_S
        while failure := await post(self._hook, message_id, body):
            if failure.status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
                if len(items) > 1:
                    self._max_bytes = sum(map(len, items)) // 2
                    return False
                # Small messages did not help, so they must not slow it down once it is mended.
                self._max_bytes = _MAX_ITEMS_BYTES
            self._job.failed(failure.error)
            async with self._all.pool.connection() as connection:
                is_paused = await webhooks.record_failure(
                    connection,
                    self._hook.id,
                    failure.error,
                    is_final=failure.status == HTTPStatus.GONE,
                )
            event = "webhook-paused" if is_paused else "webhook-failed"
            self._all.telemetry.log("warning", event, Name=self._hook.name, Error=failure.error)
            wait_s = max(delay_s, failure.retry_after_s)
            await (asyncio.Future() if is_paused else asyncio.sleep(wait_s))
            delay_s = min(delay_s * 2, MAX_DELAY_S)
        return True
