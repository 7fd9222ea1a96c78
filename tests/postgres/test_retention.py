from persistence import upkeep

FILL = """
    insert into inbox select gen_random_uuid(), 'BookingCreated', 'chessboard',
        now() - case when n % $1 = 0 then interval '31 days' else interval '0' end
    from generate_series(1, $2::integer) as n
"""
PAGES_READ = "select pg_stat_get_xact_blocks_fetched('inbox'::regclass)"


async def test_a_purge_reads_what_it_deletes_also_where_old_and_new_rows_share_pages(world):
    connection = await world.connect()
    await connection.execute(FILL, 5000, 50_000)
    await connection.execute("vacuum analyze inbox")
    pages = await connection.fetchval("select relpages from pg_class where relname = 'inbox'")
    async with connection.transaction():
        before = await connection.fetchval(PAGES_READ)
        await upkeep.purge_expired(connection, world.settings)
        read = await connection.fetchval(PAGES_READ) - before
    await connection.close()

    assert await world.count("inbox") == 50_000 - 10
    assert read < pages / 4
