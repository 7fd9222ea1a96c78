-- What the service cannot settle by itself. A row stays open until a person has dealt with it.
create table concerns (
    id bigint generated always as identity primary key,
    kind text not null,
    object_id uuid not null,
    deal_id uuid,
    raised_at timestamptz not null default now(),
    closed_at timestamptz,
    resolution text,
    constraint a_closed_concern_says_why check ((closed_at is null) = (resolution is null))
);
create unique index open_concerns on concerns (object_id, kind, deal_id) where closed_at is null;

-- What commands and the API have done, until the service has put it in its logs and metrics.
create table edit_log (
    id bigint generated always as identity primary key,
    recorded_at timestamptz not null default statement_timestamp(),
    action text not null,
    author text not null,
    login text,
    reason text not null,
    consumer text not null,
    entity_id uuid,
    deal_id uuid,
    outcome text not null,
    from_status text,
    to_status text
);

-- It has a row while the sweep is paused.
create table sweep_pause (
    id boolean primary key default true check (id),
    paused_at timestamptz not null default now(),
    author text not null,
    login text,
    reason text not null
);
