-- Where this database publishes. Started against another cluster or topic, it is a clone.
-- `checked_incarnation` is the last one that was compared with the status topic.
alter table live_since
    add column cluster_id text, add column topic text, add column checked_incarnation text;
update live_since set (topic, checked_incarnation) = (
    select topic, '' from positions where consumer = 'lookout' order by moved_at desc nulls last limit 1
);

-- The latest repair after a rollback. It stays when it is done, for the flats that are imported later.
create table repair (
    is_the_row boolean primary key default true constraint only_one_row check (is_the_row),
    began_at timestamptz not null default now(),
    whole_at timestamptz not null,
    concern_id bigint,
    concern_incarnation text,
    read_again_at timestamptz,
    done_at timestamptz
);

-- The CRM's events that the lost database had read, and that this one lacked at `noted_at`.
create table offsets_read_again (
    event_type text not null,
    partition integer not null,
    offsets int8range not null,
    noted_at timestamptz not null default now(),
    primary key (event_type, partition, offsets)
);

-- What each flat was before the rollback, until it has been repaired.
create table last_words (
    object_id uuid primary key,
    word jsonb not null,
    recalled_at timestamptz,
    found_at timestamptz not null default now()
);
with lost as (
    select id, object_id, found_at, (change ->> 'Sequence')::bigint as sequence,
           max((change ->> 'Sequence')::bigint) over (partition by object_id) as highest,
           jsonb_build_object(
               'status', change -> 'ToStatus', 'changed_at', change -> 'StatusChangedAt',
               'source', change -> 'StatusSource', 'hold_deal_id', change -> 'HoldDealId',
               'reserved_until', change -> 'ReservedUntil', 'booked_until', change -> 'BookedUntil',
               'sold_at', change -> 'SoldAt'
           ) as state
    from lost_changes
)
insert into last_words (object_id, word, found_at)
select object_id, jsonb_build_object(
    'state', (array_agg(state order by id desc))[1], 'sequence', max(sequence),
    'at_that_sequence', jsonb_agg(state) filter (where sequence = highest)
), max(found_at)
from lost group by object_id;
insert into repair (whole_at) select min(found_at) from lost_changes having count(*) > 0;
drop table lost_changes;
