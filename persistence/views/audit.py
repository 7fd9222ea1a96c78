"""The invariants of what is stored, each as a query that finds the rows that break it.

They repeat the schema's constraints on purpose: a constraint can be dropped.
"""

from datetime import timedelta
from typing import NamedTuple

from domain.edits import Action
from domain.objects.crm_events import CHESSBOARD
from domain.outcomes import Outcome
from domain.state import Source, Status
from domain.wire.envelope import Wire
from infra.settings import Settings
from persistence.database import Database


class Invariant(NamedTuple):
    name: str
    rule: str
    breaches: str
    """Selects the id of an object, deal or project, and what is wrong with it."""


class Breach(Wire):
    id: str
    detail: str


class Finding(Wire):
    name: str
    rule: str
    breaches: list[Breach]


# Retention deletes in no particular order, so rows that it may already have reached prove nothing.
_RETAINED = f"""
    with horizon as not materialized (
        select now() - $1::interval as of_history, now() - $2::interval as of_inbox
    ), steps as not materialized (
        select history.* from history, horizon where recorded_at > of_history
    ), moves as not materialized (
        select * from steps where consumer = '{CHESSBOARD.name}' and to_status is not null
    )
"""
_MARGIN = timedelta(minutes=10)
_APPLIED = f"outcome in ('{Outcome.APPLIED}', '{Outcome.TIMER_EXTENDED}')"
_EVENT = "event_type || ' ' || message_id"
_SAME_EVENT = """
    other.message_id = it.message_id and other.event_type = it.event_type
    and other.consumer = it.consumer
"""
_FORGOTTEN = f"""
    not exists (select from inbox as other where {_SAME_EVENT})
    and not exists (select from objects where id = entity_id and memory like '%"messages"%')
"""
_RENUMBERING = f"'{Action.ROLLBACK}', '{Action.OUTSIDE_WRITE}'"
_STATUSES, _SOURCES = (", ".join(f"'{each}'" for each in enum) for enum in (Status, Source))

INVARIANTS = (
    Invariant(
        "known-status",
        "An object's status and its source are known ones",
        f"""
        select id, status || ' by ' || status_source from objects
        where status not in ({_STATUSES}) or status_source not in ({_SOURCES})
        """,
    ),
    Invariant(
        "INV-CHS-002",
        "A Reserved or Booked object has that status's timer, and no other object has one",
        """
        select id, format('%s, timers %L and %L', status, reserved_until, booked_until)
        from objects
        where (reserved_until is not null) <> (status = 'Reserved')
           or (booked_until is not null) <> (status = 'Booked')
        """,
    ),
    Invariant(
        "INV-CHS-003",
        "A deal holds every Reserved or Booked object, and no other",
        """
        select id, format('%s, HoldDealId %L', status, hold_deal_id) from objects
        where (hold_deal_id is not null) <> (status in ('Reserved', 'Booked'))
        """,
    ),
    Invariant(
        "sale-time",
        "A Sold object has a time of sale, and no other has",
        """
        select id, format('%s, SoldAt %L', status, sold_at) from objects
        where (sold_at is not null) <> (status = 'Sold')
        """,
    ),
    Invariant(
        "archived-off-sale",
        "An archived object is Hidden or Sold",
        """
        select id, status || ', though it is archived' from objects
        where archived_at is not null and status not in ('Hidden', 'Sold')
        """,
    ),
    Invariant(
        "free-is-earned",
        "A Free object has no reason to be off sale, and a Hidden one has some",
        """
        select id, format('%s, with the reasons %s', status, off_sale) from objects
        where status = case when off_sale = '{}' then 'Hidden' else 'Free' end
          and not exists (select from rechecks where entity_id = objects.id)
        """,
    ),
    Invariant(
        "known-project",
        "An object's project exists",
        """
        select id, 'no project ' || project_id from objects
        where not exists (select from projects where projects.id = project_id)
        """,
    ),
    Invariant(
        "state-matches-history",
        "An object's status, holder and timer are those of its latest change",
        """
        select objects.id, format(
            'stored as %s, deal %L, until %L; last changed to %s, deal %L, until %L',
            status, hold_deal_id, coalesce(reserved_until, booked_until),
            to_status, holder, held_until
        )
        from objects join (
            select distinct on (entity_id) entity_id, to_status, held_until,
                   case when held_until is not null then deal_id end as holder
            from moves order by entity_id desc, id desc
        ) as latest on entity_id = objects.id
        where (status, hold_deal_id, coalesce(reserved_until, booked_until))
              is distinct from (to_status, holder, held_until)
          and not exists (select from rechecks where rechecks.entity_id = objects.id)
        union all
        select id, status || ', though its status has never changed' from objects
        where status in ('Reserved', 'Booked') and sequence = 0
          and status_source not in ('Talent', 'Operator')
        """,
    ),
    Invariant(
        "status-chain",
        "Each change starts from the status that the one before it left",
        f"""
        select entity_id, format('a change from %s follows one to %s', from_status, previous)
        from (
            select *, lag(to_status) over (partition by entity_id order by id) as previous
            from moves
        ) as chained
        where from_status <> previous and event_type <> '{Action.ROLLBACK}'
        """,
    ),
    Invariant(
        "sequence",
        "Changes of status are numbered without a gap, up to the object's Sequence",
        f"""
        select entity_id, case
            when sequence is null then 'a change of status has no Sequence'
            when sequence <> previous + 1 then format('Sequence %s follows %s', sequence, previous)
            else format('its Sequence is %s, and its history ends at %s', stored, sequence)
        end
        from (
            select entity_id, moves.sequence, objects.sequence as stored, event_type,
                   lag(moves.sequence) over own as previous,
                   lead(moves.id) over own is null as is_last
            from steps as moves join objects on objects.id = entity_id
            where consumer = '{CHESSBOARD.name}'
              and (from_status <> to_status or event_type = '{Action.ROLLBACK}')
            window own as (partition by entity_id order by moves.id)
        ) as numbered
        where sequence is null or is_last and sequence <> stored
           or sequence <> previous + 1 and event_type not in ({_RENUMBERING})
        """,
    ),
    Invariant(
        "free-count",
        "A project's count of free objects is right, unless a recount is pending",
        """
        select id, format('the project counts %s free objects and has %s', free_count, actual)
        from (
            select projects.id, free_count, count(objects.id) as actual
            from projects left join objects on project_id = projects.id and status = 'Free'
            group by 1, 2
        ) as counted
        where free_count <> actual
          and not exists (select from project_recounts where project_id = counted.id)
        """,
    ),
    Invariant(
        "applied-once",
        "No event was applied twice",
        f"""
        select min(entity_id::text), format('%s was applied %s times', {_EVENT}, count(*))
        from steps where {_APPLIED} and message_id is not null
        group by consumer, event_type, message_id having count(*) > 1
        """,
    ),
    Invariant(
        "applied-in-inbox",
        "The inbox or the object remembers each recently applied event",
        f"""
        select entity_id, {_EVENT} from steps as it, horizon
        where {_APPLIED} and event_at > of_inbox and recorded_at > of_inbox and {_FORGOTTEN}
          and message_id is not null
        """,
    ),
    Invariant(
        "waiting-in-inbox",
        "The inbox or the object remembers each waiting event",
        f"""
        select entity_id, {_EVENT} from waiting_events as it, horizon
        where since > of_inbox and {_FORGOTTEN}
        """,
    ),
    Invariant(
        "waiting-or-dead",
        "No event is both waiting and dead-lettered",
        f"""
        select entity_id, {_EVENT} from waiting_events as it where exists (
            select from dead_letters as other where {_SAME_EVENT} and closed_at is null
        )
        """,
    ),
    Invariant(
        "nothing-lost",
        "An event that was left waiting or dead-lettered is still stored",
        f"""
        select entity_id, format('%s was last %s', {_EVENT}, outcome) from steps as it
        where message_id is not null and outcome in ('{Outcome.WAITING}', '{Outcome.DEAD_LETTERED}')
          and not exists (select from waiting_events as other where {_SAME_EVENT})
          and not exists (select from dead_letters as other where {_SAME_EVENT})
          and not exists (
              select from history as other where {_SAME_EVENT} and other.id > it.id
                 and other.outcome <> '{Outcome.SKIPPED_DUPLICATE}'
          )
        """,
    ),
    Invariant(
        "letter-state",
        "A message has one letter, which says why it is closed, and is closed once it is applied",
        f"""
        select entity_id, format('letter %s is half closed', id) from dead_letters
        where (closed_at is null) <> (resolution is null)
        union all
        select min(entity_id::text)::uuid, format('one message has letters %s', array_agg(id))
        from dead_letters group by consumer, fingerprint having count(*) > 1
        union all
        select entity_id, format('letter %s is open, and its event was applied', id)
        from dead_letters as it where closed_at is null
         and exists (select from history as other where {_SAME_EVENT} and {_APPLIED})
        """,
    ),
)


async def audit(database: Database, settings: Settings) -> list[Finding]:
    """All from one snapshot, which locks no row: the service may run meanwhile."""
    kept = [
        timedelta(days=days) - _MARGIN
        for days in (settings.history_retention_days, settings.inbox_retention_days)
    ]
    findings = []
    async with database.transaction() as connection:
        await connection.execute("set transaction isolation level repeatable read, read only")
        # Stale statistics can make a loop over a whole table look cheap.
        await connection.execute("set local enable_nestloop = off")
        for name, rule, breaches in INVARIANTS:
            rows = await connection.fetch(f"{_RETAINED} {breaches} order by 1, 2", *kept)
            findings.append(Finding(name, rule, [Breach(str(r[0] or "-"), r[1]) for r in rows]))
    return findings
