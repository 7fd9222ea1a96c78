"""Listing, replaying and discarding dead letters, through the code that `dlq` uses."""

from collections.abc import AsyncIterator, Sequence
from typing import Annotated
from uuid import UUID

from litestar import Response
from litestar.params import FromQuery, JSONBody, KwargDefinition, PathParameter, QueryParameter
from msgspec.structs import asdict

from domain.access import Scope
from domain.objects.crm_events import CHESSBOARD
from domain.outcomes import Outcome
from infra.batches import batched
from infra.layouts import reading
from ops.api.answers import Page
from ops.api.calls import Call
from ops.api.edits import Person, Why, editor_of
from ops.api.former_deals import FormerDeals
from ops.api.problems import Refusal, not_found
from ops.api.routes import CURSOR, PageSize, route
from ops.dlq.contents import contents
from ops.dlq.discard import TooManyGoOnSaleError, discard, going_on_sale
from ops.dlq.replay import replay
from ops.dlq.results import ALREADY_CLOSED, Result
from ops.dlq.selection import codes_named, select
from persistence.views import letter_repairs, letter_views, tenant_views
from persistence.views.letter_views import MAX_ID, Filter, Letter

_RECORDS_AT_ONCE = 20  # Each may be a megabyte.
_CLOSED = "closed"
"""All that a tenant is told of a resolution, which may name another's operator."""
_CODE = QueryParameter(description="An error code or its end, such as `hold-mismatch`.")
_MAX_CHANGES = QueryParameter(
    name="maxChanges", ge=0, description="With 0, a discard that would put it on sale is refused."
)

LetterId = Annotated[int, PathParameter(ge=1, le=MAX_ID)]
LetterResult = Annotated[Result, KwargDefinition(schema_component_key="LetterResult")]
DryRun = Annotated[
    bool, QueryParameter(name="dryRun", description="Say what would happen; change nothing.")
]


class Discarded(Result, kw_only=True):
    objects_put_on_sale: int
    """1 if only this letter kept its object off sale."""


@route("GET", "/letters", [Scope.OPERATOR])
async def list_letters(
    request: Call,
    code: Annotated[str | None, _CODE] = None,
    object_id: Annotated[UUID | None, QueryParameter(name="object")] = None,
    deal: FromQuery[UUID | None] = None,
    closed_too: Annotated[bool, QueryParameter(name="all", description="Closed ones too.")] = False,
    cursor: Annotated[int, QueryParameter(ge=0, le=MAX_ID, description=CURSOR.description)] = 0,
    limit: PageSize = 100,
) -> Response[Page[Letter]]:
    """The open dead letters, oldest first. A tenant's page may be short, and yet not the last."""
    try:
        codes = None if code is None else codes_named(code)
    except ValueError as error:
        raise Refusal(400, f"The query is wrong: code: {error}.") from None
    wanted = Filter(codes=codes, object_id=object_id, deal_id=deal, closed_too=closed_too)
    return request.answer(await page_of_letters(request, wanted, after=cursor, limit=limit))


@route("POST", "/letters/{id:str}/replay", [Scope.OPERATOR], response_headers=[])
async def replay_letter(
    request: Call, id: LetterId, dry_run: DryRun = False, person: Person = None
) -> LetterResult:
    """Try a letter's event again. If it is still refused, the answer is 409."""
    editor, wanted = editor_of(request, person), await _reachable(request, id)
    async with request.shared.writers.database() as database:
        stubs = await select(database, wanted)
        batches = replay(database.settings, database, stubs, dry_run=dry_run, editor=editor)
        result = await _result_of(request, id, batches)
    if result.outcome == Outcome.DEAD_LETTERED and not dry_run:
        raise Refusal(409, f"The event is still refused, as {result.error_code}: {result.reason}.")
    return result


@route("POST", "/letters/{id:str}/discard", [Scope.OPERATOR], response_headers=[])
async def discard_letter(
    request: Call,
    id: LetterId,
    data: JSONBody[Why | None] = None,
    dry_run: DryRun = False,
    max_changes: Annotated[int, _MAX_CHANGES] = 1,
    person: Person = None,
) -> Discarded:
    """Close a letter for good, without applying its event. That may put its object on sale."""
    editor, wanted = editor_of(request, person), await _reachable(request, id)
    reason = (data or Why()).reason.strip() or None
    async with request.shared.writers.database() as database:
        stubs = await select(database, wanted)
        try:
            freed = await going_on_sale(database, stubs, max_changes)
        except TooManyGoOnSaleError as error:
            raise Refusal(409, str(error)) from None
        batches = discard(database, stubs, editor, reason, dry_run=dry_run)
        result = await _result_of(request, id, batches)
    return Discarded(**asdict(result), objects_put_on_sale=freed)


async def page_of_letters(call: Call, wanted: Filter, *, after: int, limit: int) -> Page[Letter]:
    """A tenant's letters are those about its objects whose event names it as the tenant."""
    async with call.shared.readers.connection() as connection:
        ids = await tenant_views.letter_ids(
            connection, wanted, call.tenant_id, after=after, limit=limit + 1
        )
    last, ids = str(ids[limit - 1]) if len(ids) > limit else None, ids[:limit]
    if call.tenant_id:
        ids = await _sent_by_tenant(call, ids)
    async with call.shared.readers.connection() as connection:
        letters = await letter_views.letters(connection, Filter(ids=ids, closed_too=True))
    if call.tenant_id:
        former = await FormerDeals.of(call, (each.property_object_id for each in letters))
        for letter in letters:
            letter.hold_deal_id = former.unless_former(letter.hold_deal_id)
            letter.reason = former.struck_from(letter.reason)
            letter.resolution = letter.resolution and _CLOSED
    return Page(letters, last)


async def _sent_by_tenant(call: Call, ids: Sequence[int]) -> list[int]:
    own = []
    async with call.shared.readers.database() as database, database.connection() as connection:
        consumer = reading(CHESSBOARD, database.settings)
        for some in batched(ids, _RECORDS_AT_ONCE):
            records = await letter_repairs.records(connection, some, closed_too=True)
            own += [
                letter_id
                for letter_id, record in records.items()
                if contents(consumer, record).tenant_id == call.tenant_id
            ]
    return own


async def _reachable(call: Call, letter_id: int) -> Filter:
    wanted = Filter(ids=[letter_id], closed_too=True)
    if not (await page_of_letters(call, wanted, after=0, limit=1)).items:
        raise not_found("dead letter", letter_id)
    return wanted


async def _result_of(call: Call, letter_id: int, batches: AsyncIterator[list[Result]]) -> Result:
    """A replay may settle other letters of the object too, and those may be another tenant's."""
    *_, result = [each async for batch in batches for each in batch if each.id == letter_id]
    former = await FormerDeals.of(call, [result.property_object_id])
    was_closed_before = result.outcome == ALREADY_CLOSED
    result.reason = (
        _CLOSED if call.tenant_id and was_closed_before else former.struck_from(result.reason)
    )
    return result
