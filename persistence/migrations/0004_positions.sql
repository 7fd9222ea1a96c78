-- Where each consumer resumes. A row is written after the work that it covers, so a backup or a
-- replica that has the row has that work too.
create table positions (
    consumer text not null,
    topic text not null,
    partition integer not null,
    topic_id uuid,  -- Kafka's own; brokers before 2.8 have none
    next_offset bigint,  -- null until the partition is first read
    moved_at timestamptz,
    primary key (consumer, topic, partition)
) with (fillfactor = 20);

-- Records that Kafka lost before they were read.
create table gaps (
    id bigint generated always as identity primary key,
    consumer text not null,
    topic text not null,
    partition integer not null,
    cause text not null,
    from_offset bigint not null,
    resumed_at bigint not null,
    last_read_at timestamptz,
    found_at timestamptz not null default now(),
    closed_at timestamptz,
    resolution text,
    constraint a_closed_gap_says_why check ((closed_at is null) = (resolution is null))
);
create unique index open_gaps on gaps (consumer, topic, partition, cause, from_offset)
    where closed_at is null;
create index gaps_by_closing on gaps (closed_at);
