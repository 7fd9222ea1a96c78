"""The same lives through the real commands, the API and Kafka, all of them in step.

Each request also goes to the actor in memory, and the two must give the same board.
"""

import json
import re
import time
from collections import defaultdict
from contextlib import suppress
from datetime import timedelta
from functools import partial
from uuid import UUID, uuid4, uuid5

from actors.shard.commands import Wake
from domain.objects.crm_events import CHESSBOARD
from domain.objects.property_object import STATUS_TOPIC
from infra.clock import utc_now
from persistence.events.letters import RECORD
from tests.simulator import wire
from tests.simulator.desk import SAID_ONCE
from tests.simulator.in_memory import InMemory
from tests.simulator.life import Life
from tests.simulator.play import told
from tests.simulator.words import Board
from tests.support import crm
from tests.support.world import apply, eventually

_WRITER = UUID(int=1)
_STATE = """
    status = $3, status_source = 'Developer', status_changed_at = now(), hold_deal_id = $4,
    reserved_until = case $3 when 'Reserved' then $5::timestamptz end,
    booked_until = case $3 when 'Booked' then $5 end,
    sold_at = $6, sequence = sequence + (status <> $3)::integer
"""


class WallClock:
    """It cannot skip, so holds are short."""

    hold, grace, skews = timedelta(seconds=0.2), timedelta(0), (timedelta(milliseconds=1),)
    leads = timedelta(minutes=4), timedelta(hours=3), timedelta(minutes=-2)
    """None is so small that the time which a command takes would matter."""

    def __init__(self):
        self.last = utc_now()

    def now(self):
        time.sleep(0.002)
        self.last = utc_now()
        return self.last

    def skip_to(self, _):
        pass


class Flat:
    """It has a project of its own, with a neighbour for the lists that lack the flat."""

    def __init__(self, plan):
        self.id, self.neighbour, self.project, self.tenant = uuid4(), uuid4(), uuid4(), crm.TENANT
        self.clock, self.twin = WallClock(), InMemory(self.id)
        self.life = Life(self.clock)
        self._requests, self.board, self.board_again = self.life.live(plan), None, None
        self.published, self.step_id = (), 0

    def next_request(self):
        """A repeat has been made already."""
        with suppress(StopIteration):
            request = self._requests.send(self.board)
            return self._requests.send(self.board_again) if request[0] == "again" else request

    def serve_twin(self, request):
        """The service ends a wait at once here, unless it is for the flat to be created."""
        first = last = self.twin.serve(request, self.clock.last)
        if first.status and first.waiting:
            last = self.twin.serve(("end_waits",), self.clock.last)
            last = last._replace(published=first.published + last.published, changed=first.changed)
        return last._replace(answer=first.answer, waiting=0)

    def tell(self, real, twins):
        story = *self.life.desk.story, ("Real:", real), ("Twin:", twins)
        return "\n".join(map(told, story))

    def row(self, **cells):
        ids = {"PropertyObjectId": self.id, "TenantId": self.tenant, "ProjectId": self.project}
        return {name: str(value) for name, value in (ids | cells).items() if value}

    def neighbours_row(self, status="Free"):
        return self.row(PropertyObjectId=self.neighbour, TenantId=crm.TENANT, Status=status)


class Doors:
    def __init__(self, world, api, chessboard, producer):
        self._world, self._api, self._chessboard = world, api, chessboard
        self._producer, self._shard, self._tokens = producer, world.shard(), {}
        self._sent = {}

    async def live(self, plans):
        """The service must be running. Gives the flats, with their last boards."""
        flats = [Flat(plan) for plan in plans]
        await self._put("inventory", [flat.neighbours_row() for flat in flats])
        living = flats
        while requests := {flat: request for flat in living if (request := flat.next_request())}:
            for flat, request in requests.items():
                await self._serve(flat, request)
            await self._world.adopt()
            await eventually(self._is_settled)
            for flat, board in (await self._boards(living := list(requests))).items():
                twins = _as_seen(flat.board)
                assert board == twins, flat.tell(board, twins)
        await self._compare_topic(flats)
        return flats

    async def _serve(self, flat, request):
        door = partial(getattr(self, request[0]), flat, *request[1:])
        flat.clock.now()
        answer, flat.board = await door(), flat.serve_twin(request)
        assert answer == flat.board.answer, flat.tell(answer, flat.board.answer)
        flat.published += flat.board.published_by_the_service
        if request[0] not in SAID_ONCE:
            await door()
            flat.board_again = flat.serve_twin(request)

    async def _is_settled(self):
        """Whether every message has been read, and no event waits for a stored flat."""
        rows = await self._world.sql("select * from positions where consumer = 'chessboard'")
        read = {row["topic"]: row["next_offset"] or 0 for row in rows}
        waits = "select from waiting_events join objects on id = entity_id"
        has_read = all(read.get(topic, 0) > offset for topic, offset in self._sent.items())
        return has_read and not await self._world.sql(waits)

    async def _compare_topic(self, flats):
        await self._world.settled(waits=False)
        events = defaultdict(dict)
        for event in await self._world.read_json(STATUS_TOPIC):
            sent = event["Payload"]
            keys = "FromStatus", "ToStatus", "Sequence", "StatusSource", "Implied"
            events[sent["PropertyObjectId"]][sent["Sequence"]] = tuple(sent[key] for key in keys)
        for flat in flats:
            published = tuple(events[str(flat.id)].values())
            assert published == flat.published, flat.tell(published, flat.published)

    async def _boards(self, flats):
        sql = self._world.sql
        rows = {row["id"]: row for row in await sql("select * from objects")}
        letters = await self._world.open_letters()
        concerns = await sql("select * from concerns where closed_at is null")
        steps = await sql("select * from history where changed is not null order by id")
        boards = {}
        for flat in flats:
            own = [each for each in steps if each["entity_id"] == flat.id]
            board = Board(
                letters=tuple(
                    sorted(_letter(each) for each in letters if each["entity_id"] == flat.id)
                ),
                concerns=frozenset(
                    each["kind"] for each in concerns if each["object_id"] == flat.id
                ),
                changed=tuple(
                    (field, change["From"], change["To"])
                    for step in own
                    if step["id"] > flat.step_id
                    for field, change in json.loads(step["changed"]).items()
                ),
            )
            if row := rows.get(flat.id):
                shown = (
                    row["status"],
                    row["hold_deal_id"],
                    row["reserved_until"] or row["booked_until"],
                )
                card = *shown, None, frozenset(row["off_sale"]), row["price"], row["floor"]
                board = Board(*card, *board[len(card) :])
                flat.step_id = own[-1]["id"] if own else 0
            boards[flat] = board
        return boards

    async def _run(self, *words):
        ran = await self._chessboard(*words, "--json")
        assert ran.code in (0, 1), ran.err
        return ran

    async def _edit(self, verb, flat, *words):
        ran = await self._run("objects", verb, flat.id, *words, "--reason", "simulated")
        return "refused" if ran.code else None

    async def _edit_project(self, verb, flat, *words):
        before = (await self._world.flat(flat.id))["version"]
        await self._run("objects", verb, "--project", flat.project, *words)
        return "refused" if (await self._world.flat(flat.id))["version"] == before else None

    async def _put(self, scope, rows, **query):
        token = self._tokens[scope] = self._tokens.get(scope) or await self._api.token(scope)
        await self._api.ask("PUT", "/objects", token, json=rows, params=query)

    def _file(self, rows):
        (path := self._world.settings.home / "rows.json").write_text(json.dumps(rows))
        return path

    async def _letter_ids(self, flat, letter):
        found = await self._world.open_letters()
        wanted = letter[0], letter[1] or 0
        return [
            each["id"] for each in found if (each["entity_id"], _letter(each)) == (flat.id, wanted)
        ]

    # Events and letters

    async def deliver(self, flat, message):
        record = wire.record_of(flat.id, message, flat.clock.last)
        if message.flaw == "set aside":
            await self._shard.set_aside([CHESSBOARD.read(record)], "simulated")
            return
        topic = self._world.settings.kafka_prefix + record.topic
        sent = await self._producer.send_and_wait(
            topic, record.value, record.key, timestamp_ms=record.timestamp_ms
        )
        self._sent[topic] = sent.offset

    async def replay(self, flat, message):
        if ids := await self._letter_ids(flat, ("SET_ASIDE", message.number)):
            await self._run("dlq", "replay", *ids)

    async def discard(self, flat, letter):
        if ids := await self._letter_ids(flat, letter):
            await self._run("dlq", "discard", *ids, "--reason", "simulated")

    async def acknowledge(self, flat, concern):
        query = "select id from concerns where (object_id, kind) = ($1, $2) and closed_at is null"
        if ids := [row["id"] for row in await self._world.sql(query, flat.id, concern)]:
            await self._run("concerns", "ack", *ids, "--reason", "simulated")

    async def sweep(self, flat, timer):
        await apply(self._shard, wakes=[Wake(flat.id, expired_timer=timer)])

    # People

    async def hide(self, flat, when_free):
        return await self._edit("hide", flat, *["--when-free"] * when_free)

    async def unhide(self, flat, overrule):
        return await self._edit("unhide", flat, *["--overrule-inventory"] * overrule)

    async def hide_project(self, flat, when_free):
        return await self._edit_project("hide", flat, *["--when-free"] * when_free)

    async def unhide_project(self, flat, everything):
        return await self._edit_project("unhide", flat, *["--all"] * everything)

    async def price(self, flat, amount):
        return await self._edit("price", flat, amount or "none")

    async def release(self, flat, deal):
        return await self._edit("release", flat, "--deal", deal)

    async def relist(self, flat):
        return await self._edit("relist", flat)

    async def move(self, flat, tenant):
        flat.tenant = tenant
        return await self._edit("move", flat, "--to-tenant", tenant)

    async def archive(self, flat):
        return await self._edit("archive", flat)

    # Lists and exports

    async def list(self, flat, listing):
        dated = listing.dated and listing.dated.isoformat()
        if listing.word == "missing":
            scope = "--project", flat.project, "--complete", *(("--dated", dated) if dated else ())
            # A list is complete only for its own tenant, and the flat may have moved to another.
            row = flat.row(PropertyObjectId=uuid5(flat.id, str(flat.tenant)), Status="Free")
            ran = await self._run("objects", "import", self._file([row]), *scope)
            assert ran.code == 0, ran.err
            return
        status = None if listing.word == "blank" else listing.word
        row = flat.row(
            Status=status, Price=listing.price, Floor=listing.floor, SoldAt=listing.sold_at
        )
        await self._put("inventory", [row], **{"asOf": dated} if dated else {})

    async def reimport(self, flat):
        rows = (await self._run("objects", "list", "--project", flat.project)).json
        own = [row for row in rows if row["PropertyObjectId"] == str(flat.id)]
        if own:  # An archived flat is not listed.
            ran = await self._run("objects", "import", self._file(own))
            assert ran.code == 0, ran.err

    async def snapshot(self, flat, fact, price):
        file = self._file([_exported(flat, fact) | flat.row(Price=price)])
        ran = await self._run("objects", "import", file, "--as-of", fact.at.isoformat())
        assert ran.code == 0, ran.err

    async def reconcile(self, flat, fact, relist):
        rows, words = [_exported(flat, fact)] if fact.status else [], ["--relist"] * relist
        if fact.shape.startswith("holds"):
            rows.append(flat.neighbours_row("Free" if fact.shape == "holds only" else "Sold"))
            words += "--complete", "--project", flat.project
        words += "--as-of", fact.at.isoformat(), "--apply", "--reason", "simulated"
        report = (await self._run("objects", "reconcile", self._file(rows), *words)).json
        left = (each for each in report["Differences"] if each["Result"] != "repaired")
        return next(
            (each["Kind"] for each in left if each["PropertyObjectId"] == str(flat.id)), None
        )

    # Another service

    async def write_status(self, flat, status):
        sold_at = flat.clock.last if status == "Sold" else None
        await self._write(flat, _STATE, status, None, None, sold_at)

    async def write_hold(self, flat, fact):
        await self._write(flat, _STATE, fact.status, fact.deal, fact.until, None)

    async def write_floor(self, flat, floor):
        await self._write(flat, "floor = $3", floor)

    async def _write(self, flat, columns, *values):
        query = f"update objects set version = version + 1, updated_by_user_id = $2, {columns}"
        await self._world.sql(f"{query} where id = $1", flat.id, _WRITER, *values)


def _exported(flat, fact):
    hold = {"HoldDealId": fact.deal, f"{fact.status}Until": fact.until}
    return flat.row(Status=fact.status, SoldAt=fact.sold_at, **hold)


def _letter(row):
    """As a board has it, with 0 for no number."""
    code = re.sub("CHESSBOARD_(CRM_EVENT|PROPERTY_OBJECT)_", "", row["error_code"])
    value = RECORD.decode(row["record"]).value
    return code, UUID(json.loads(value)["MessageId"]).int & 0xFFFF if value else 0


def _as_seen(board):
    """Without what depends on the moment, or is compared elsewhere."""
    return board._replace(
        sold_at=None,
        letters=tuple(sorted((code, number or 0) for code, number in board.letters)),
        waiting=0,
        version=0,
        published=(),
        answer=None,
    )
