"""A flood of letters arrives before Postgres has analyzed it, so its plans are for few letters."""

from contextlib import closing
from uuid import UUID

import pytest

from domain.objects.crm_events import CHESSBOARD
from domain.outcomes import ErrorCode
from persistence.database import BATCH_SESSION, Database
from persistence.events import letters, waiting

FLOOD = """
    insert into dead_letters (
        consumer, fingerprint, entity_id, event_type, event_at, record, error_code, reason
    )
    select 'chessboard', n, lpad(to_hex(n / 5), 32, '0')::uuid, '', now(),
           convert_to(repeat('x', 600), 'utf8'), $3, ''
    from generate_series($1::integer, $2) as n
"""
READ = """
    select sum(pg_stat_get_xact_tuples_returned(oid)) from pg_class
    where oid = 'dead_letters'::regclass
       or oid in (select indexrelid from pg_index where indrelid = 'dead_letters'::regclass)
"""
FLATS, KEYS = [UUID(int=n) for n in range(100, 110)], [str(n) for n in range(500, 550)]
LOOKS = {
    "pending": lambda c: waiting.with_pending_events(c, CHESSBOARD.name, FLATS),
    "unjudged": lambda c: letters.unjudged(c, CHESSBOARD, FLATS, 1000),
    "oldest": lambda c: letters.oldest_open(c, CHESSBOARD, FLATS, [ErrorCode.NOT_FOUND], 1000),
    "still open": lambda c: letters.still_open(c, CHESSBOARD.name, KEYS),
    "close": lambda c: letters.close(c, CHESSBOARD.name, "900", "done"),
}


@pytest.mark.parametrize("session", [{}, BATCH_SESSION], ids=["a command", "a shard"])
@pytest.mark.parametrize("analyzed_with", [None, 0, 3])
async def test_finding_a_few_letters_reads_no_others(world, session, analyzed_with):
    await world.sql("alter table dead_letters set (autovacuum_enabled = off)")
    if analyzed_with is not None:
        await world.sql(FLOOD, 1, analyzed_with, ErrorCode.INVALID)
        await world.sql("vacuum analyze dead_letters")
    await world.sql(FLOOD, 10, 20_000, ErrorCode.SET_ASIDE)

    read = {}
    with closing(Database(world.settings, "test", session=session)) as database:
        async with database.transaction() as connection:
            for name, look in LOOKS.items():
                before = await connection.fetchval(READ)
                await look(connection)
                read[name] = await connection.fetchval(READ) - before

    assert read["unjudged"] >= len(KEYS)
    assert {name: count for name, count in read.items() if count > 200} == {}
