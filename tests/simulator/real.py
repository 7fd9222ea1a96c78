"""The same lives through the real commands, the API and Kafka, all of them in step.

Each request also goes to the actor in memory, and the two must give the same board.
"""

from collections import defaultdict
from uuid import uuid4

from actors.shard.commands import Wake
from domain.objects.property_object import STATUS_TOPIC
from infra.clock import utc_now
from tests.simulator.in_memory import InMemory
from tests.simulator.life import Life, plan_of
from tests.simulator.oracle import Board
from tests.support import crm
from tests.support.world import apply

_TIMERS = {"created": "ReserveExpiresAt", "confirmed": "BookingExpiresAt"}


class Flat:
    def __init__(self, seed):
        self.seed, self.id, self.project, self.tenant = seed, uuid4(), uuid4(), crm.TENANT
        # A reconciliation leaves agreeing flats alone, so here every export is an import.
        plan = [(party, 1 if party == "export" else n) for party, n in plan_of(seed)]
        self.steps, self.twin = Life(utc_now).live(plan), InMemory()
        self.board, self.sequence, self.has_begun = Board(), 0, False

    def row(self, **columns):
        ids = {"PropertyObjectId": self.id, "TenantId": self.tenant, "ProjectId": self.project}
        return {name: str(value) for name, value in (ids | columns).items() if value}


class Doors:
    def __init__(self, world, api, chessboard):
        self._world, self._api, self._chessboard = world, api, chessboard
        self._shard, self._tokens, self._messages = world.shard(), {}, []

    async def live(self, seeds):
        """The service must be running. Gives the flats, with their last boards."""
        flats = living = [Flat(seed) for seed in seeds]
        await self._put("inventory", [flat.row() for flat in flats])
        while requests := {f: request for f in living if (request := _next_request(f))}:
            expected, living = {}, list(requests)
            for flat, request in requests.items():
                await getattr(self, request[0])(flat, *request[1:])
                first = flat.twin.serve(request, utc_now())
                last = flat.twin.serve(("end_waits",), utc_now())
                expected[flat] = last._replace(published=first.published + last.published)
            await self._world.send(*self._messages)
            self._messages.clear()
            await self._world.settled()
            await self._read_boards(living)
            for flat in living:
                told = flat.seed, requests[flat], flat.board, expected[flat]
                assert _alike(flat.board) == _alike(expected[flat]), told
        return flats

    async def _read_boards(self, flats):
        events = defaultdict(dict)
        for event in await self._world.read_json(STATUS_TOPIC):
            sent = event["Payload"]
            keys = "FromStatus", "ToStatus", "Sequence", "StatusSource", "Implied"
            events[sent["PropertyObjectId"]][sent["Sequence"]] = tuple(sent[key] for key in keys)
        rows = {row["id"]: row for row in await self._world.sql("select * from objects")}
        letters = [letter["entity_id"] for letter in await self._world.open_letters()]
        for flat in flats:
            row, published = rows[flat.id], tuple(events[str(flat.id)].values())
            until = row["reserved_until"] or row["booked_until"]
            shown = row["status"], row["hold_deal_id"], until, row["sold_at"]
            flat.board = Board(*shown, published[flat.sequence :], letters.count(flat.id))
            flat.sequence = len(published)

    async def _command(self, verb, flat, *words):
        ran = await self._chessboard("objects", verb, flat.id, "--reason", "simulated", *words)
        assert ran.code == 0, ran.err

    async def _put(self, scope, rows, **query):
        token = self._tokens[scope] = self._tokens.get(scope) or await self._api.token(scope)
        await self._api.ask("PUT", "/objects", token, json=rows, params=query)

    async def deliver(self, flat, fact):
        fields = {_TIMERS[fact.name]: fact.until} if fact.until else {}
        seconds = (fact.at - crm.START).total_seconds()
        event = getattr(crm, fact.name)
        self._messages.append(event(flat.id, fact.deal, seconds, TenantId=fact.tenant, **fields))

    async def end_waits(self, _):
        """The service has already ended them."""

    async def sweep(self, flat, timer):
        await apply(self._shard, wakes=[Wake(flat.id, expired_timer=timer)])

    async def hide(self, flat, when_free):
        await self._command("hide", flat, *["--when-free"] * when_free)

    async def unhide(self, flat):
        token = await self._api.token("developer", flat.tenant)
        await self._api.ask("POST", f"/objects/{flat.id}/unhide", token)

    async def release(self, flat, deal):
        await self._command("release", flat, "--deal", deal)

    async def relist(self, flat):
        await self._command("relist", flat)

    async def move(self, flat, tenant):
        await self._command("move", flat, "--to-tenant", tenant)
        flat.tenant = tenant

    async def sync(self, flat, status):
        if status:
            await self._put("inventory", [flat.row(Status=status)])
            return
        (file := self._world.settings.home / "list.csv").write_text(f"PropertyObjectId\n{uuid4()}")
        owners = "--project", flat.project, "--tenant", flat.tenant
        ran = await self._chessboard("objects", "import", file, *owners, "--complete")
        assert ran.code == 0, ran.err

    async def snapshot(self, flat, fact, status, _):
        hold = {"HoldDealId": fact.deal, f"{status}Until": fact.until}
        row = flat.row(Status=status, SoldAt=fact.sold_at, **hold)
        await self._put("crm", [row], asOf=fact.at.isoformat())


def _next_request(flat):
    board, flat.has_begun = flat.board if flat.has_begun else None, True
    try:
        return flat.steps.send(board)
    except StopIteration:
        return None


def _alike(board):
    """Without the time of sale, which for the inventory's sale is the moment of its request."""
    return board._replace(sold_at=None)
