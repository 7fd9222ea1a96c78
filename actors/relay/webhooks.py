"""Sends the feed to each webhook, in order and at least once. None waits for another."""

import asyncio
from collections.abc import Callable
from typing import NoReturn
from uuid import UUID, uuid4

import aiohttp
import msgspec
from standardwebhooks import Webhook as Signer

from domain.changes import ChangeKind
from infra.clock import utc_now
from infra.loops import FIRST_DELAY_S, MAX_DELAY_S, keep_running
from infra.settings import Settings
from infra.telemetry import Telemetry
from persistence.database import Database
from persistence.events import change_log
from persistence.events.change_log import Cursor, CursorGoneError
from persistence.pool import Pool
from persistence.service import webhooks
from persistence.service.webhooks import Webhook
from persistence.views import feed, object_listing
from persistence.views.feed import Audience, FeedItem

_MESSAGE_SIZE = 100  # Under the 100 kB that some frameworks take by default.
_MAX_SEARCHED = 10_000
_ANSWER_S = 15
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
                    was = head
                    head = await change_log.head(connection) if active else None
                    is_new = was != head
                    added = await change_log.behind(connection, was) if was and is_new else None
                self.is_surge = bool(added and added.changes > _SURGE_PER_S * _POLL_S)
                for id in senders.keys() - active:
                    senders.pop(id).cancel()
                for id in active.keys() - senders:
                    senders[id] = asyncio.create_task(_Sender(active[id], self).run())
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


class _Sender:
    def __init__(self, hook: Webhook, all: Webhooks) -> None:
        self._hook = hook
        self._all = all
        self._audience = Audience(hook.tenant_id)

    async def run(self) -> None:
        after = Cursor.parse(self._hook.cursor)
        message_id, size = self._hook.message_id, self._hook.message_size
        timeout, no_cookies = aiohttp.ClientTimeout(_ANSWER_S), aiohttp.DummyCookieJar()
        async with aiohttp.ClientSession(timeout=timeout, cookie_jar=no_cookies) as self._client:
            while True:
                news = self._all.news
                try:
                    after, has_more = await self._send_after(after, message_id, size)
                except CursorGoneError:
                    after, has_more = await self._refill(), True
                message_id = size = None
                if not has_more:
                    await news.wait()
                if self._all.is_surge:
                    await asyncio.sleep(_SURGE_REST_S)

    async def _send_after(
        self, after: Cursor, message_id: UUID | None, size: int | None
    ) -> tuple[Cursor, bool]:
        async with self._all.pool.connection() as connection:
            found = await feed.read(
                connection, after, self._audience, size or _MESSAGE_SIZE, searched=_MAX_SEARCHED
            )
            # A message that was begun earlier may be found in another shape: it is a new one then.
            if not message_id or len(found.items) != size:
                message_id = uuid4()
            if found.items:
                await webhooks.begin_message(
                    connection, self._hook.id, message_id, len(found.items)
                )
        if found.items:
            await self._deliver(message_id, {"Items": found.shown_to(self._audience)})
        if found.next != after:
            await self._advance(found.next)
        return found.next, found.has_more

    async def _refill(self) -> Cursor:
        """Send every object. The stored cursor stays gone meanwhile, so a crash begins it again."""
        self._all.telemetry.log("warning", "webhook-refill", Name=self._hook.name)
        async with self._all.pool.connection() as connection:
            head = await change_log.head(connection)
        after, opening = UUID(int=0), {"Reset": True}
        while True:
            async with self._all.pool.connection() as connection:
                flats = await object_listing.matching(
                    connection, tenant_id=self._hook.tenant_id, after=after, limit=_MESSAGE_SIZE
                )
            now, kind = utc_now(), ChangeKind.CREATED
            items = [FeedItem(f.property_object_id, now, kind, object=f) for f in flats]
            if items or opening:
                await self._deliver(uuid4(), {"Items": items, **opening})
            await self._advance(None if items else head)
            if not items:
                return head
            after, opening = items[-1].property_object_id, {}

    async def _advance(self, cursor: Cursor | None) -> None:
        async with self._all.pool.connection() as connection:
            await webhooks.advance(connection, self._hook.id, cursor)

    async def _deliver(self, message_id: UUID, message: object) -> None:
        """Returns once the receiver has it. A pause cancels it."""
        body, delay_s = msgspec.json.encode(message), FIRST_DELAY_S
        while error := await self._post(f"msg_{message_id.hex}", body):
            async with self._all.pool.connection() as connection:
                is_paused = await webhooks.record_failure(
                    connection, self._hook.id, error, is_final=error == "HTTP 410"
                )
            event = "webhook-paused" if is_paused else "webhook-failed"
            self._all.telemetry.log("warning", event, Name=self._hook.name, Error=error)
            await (asyncio.Future() if is_paused else asyncio.sleep(delay_s))
            delay_s = min(delay_s * 2, MAX_DELAY_S)

    async def _post(self, id: str, body: bytes) -> str | None:
        """The failure, in words that hold nothing of the URL or the answer."""
        now = utc_now()
        headers = {
            "content-type": "application/json",
            "webhook-id": id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": Signer(self._hook.secret).sign(id, now, body),
        }
        try:
            async with self._client.post(
                self._hook.url, data=body, headers=headers, allow_redirects=False
            ) as response:
                return None if 200 <= response.status < 300 else f"HTTP {response.status}"
        except TimeoutError:
            return f"No answer in {_ANSWER_S} s"
        except aiohttp.ClientConnectorError as error:
            return str(error)
        except (aiohttp.ClientError, ValueError) as error:
            return type(error).__name__
