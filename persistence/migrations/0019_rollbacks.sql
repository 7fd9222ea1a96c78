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
    done_at timestamptz
);

-- How far the lost database had read each partition of the CRM's.
create table lost_positions (
    event_type text not null,
    partition integer not null,
    next_offset bigint not null,
    primary key (event_type, partition)
);
