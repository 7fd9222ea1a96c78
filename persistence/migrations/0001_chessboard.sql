create table projects (
    id uuid primary key,
    free_count integer not null default 0
);

-- No index covers a column that events change, and pages keep room, so an update touches no index.
create table objects (
    id uuid primary key,
    tenant_id uuid not null,
    project_id uuid not null references projects,
    section text,
    floor integer,
    number text,

    status text not null,
    status_changed_at timestamptz not null,
    status_source text not null,
    hold_deal_id uuid,
    reserved_until timestamptz,
    booked_until timestamptz,
    sold_at timestamptz,

    mark timestamptz,
    ended_holds jsonb,
    relisted_at timestamptz,

    sequence bigint not null default 0,
    -- Every writer raises the version and stamps its user.
    version bigint not null default 1,
    updated_by_user_id uuid not null,
    -- The version at which the consumer last tried the object's waiting events.
    checked_version bigint not null default 0,

    constraint known_status check (status in ('Free', 'Reserved', 'Booked', 'Sold', 'Hidden')),
    constraint inv_chs_002_timers_match_status check (
        (reserved_until is not null) = (status = 'Reserved')
        and (booked_until is not null) = (status = 'Booked')
    ),
    constraint inv_chs_003_a_hold_has_one_deal check (
        (hold_deal_id is not null) = (status in ('Reserved', 'Booked'))
    ),
    constraint a_sale_has_a_time check ((sold_at is not null) = (status = 'Sold'))
) with (fillfactor = 70);
create index objects_by_project on objects (project_id);

-- What the consumer sends to update an object. One array of rows is cheaper for the client to
-- encode than an array per column.
create type object_change as (
    id uuid, version bigint, sequence bigint, status text, changed_at timestamptz, source text,
    hold_deal_id uuid, reserved_until timestamptz, booked_until timestamptz, sold_at timestamptz,
    mark timestamptz, ended_holds jsonb, relisted_at timestamptz
);

-- Append-only, so that two shards never wait for each other over one project.
create table project_recounts (
    project_id uuid not null
);

create table inbox (
    message_id uuid not null,
    event_type text collate "C" not null,
    consumer text collate "C" not null,
    received_at timestamptz not null default now(),
    primary key (message_id, event_type, consumer)
);
create index inbox_by_age on inbox using brin (received_at) with (autosummarize = on);

create table outbox (
    topic text collate "C" not null,
    id bigint generated always as identity,
    key bytea,
    value bytea,
    headers bytea not null,  -- MessagePack
    created_at timestamptz not null default now(),
    refused_at timestamptz,
    primary key (topic, id)
) with (vacuum_truncate = off);

create table waiting_events (
    message_id uuid not null,
    event_type text collate "C" not null,
    consumer text collate "C" not null,
    entity_id uuid not null,
    record bytea not null,  -- the Kafka record, as MessagePack
    error_code text,
    reason text not null,
    retries integer not null,
    due_at timestamptz not null,
    since timestamptz not null default now(),
    primary key (message_id, event_type, consumer)
);
create index waiting_events_by_entity on waiting_events (entity_id);

create table dead_letters (
    id bigint generated always as identity primary key,
    consumer text not null,
    fingerprint text not null,
    entity_id uuid,
    event_type text not null,
    message_id uuid,
    deal_id uuid,
    event_at timestamptz,
    record bytea not null,  -- the Kafka record, as MessagePack
    error_code text not null,
    reason text not null,
    replays integer not null default 0,
    created_at timestamptz not null default now(),
    closed_at timestamptz,
    resolution text,
    constraint one_letter_per_message unique (fingerprint, consumer),
    constraint a_closed_letter_says_why check ((closed_at is null) = (resolution is null))
);
create index open_dead_letters_by_entity on dead_letters (entity_id) where closed_at is null;

create table history (
    entity_id uuid not null,
    id bigint generated always as identity,
    recorded_at timestamptz not null default statement_timestamp(),
    consumer text not null,
    event_type text not null,  -- or the name of an edit
    outcome text not null,
    reason text not null,
    error_code text,
    warnings text,  -- comma-separated
    author text,
    message_id uuid,
    event_at timestamptz,
    source_partition integer,
    source_offset bigint,
    deal_id uuid,
    from_status text,
    to_status text,
    held_until timestamptz,
    published_id uuid,
    sequence bigint,
    primary key (entity_id, id)
);
create index history_by_age on history using brin (recorded_at) with (autosummarize = on);

-- One row per running copy of the service, for the commands that describe it.
create table services (
    id uuid primary key,
    seen_at timestamptz not null,
    description jsonb not null
);
