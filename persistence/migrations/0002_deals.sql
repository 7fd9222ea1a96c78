-- The CRM side.

create table deals (
    id uuid primary key,
    version bigint not null,
    state jsonb not null
);

create table documents (
    id uuid primary key,
    version bigint not null,
    state jsonb not null,
    deal_id uuid not null generated always as ((state ->> 'DealId')::uuid) stored references deals
);
create index documents_by_deal on documents (deal_id);

create table deal_timeline (
    deal_id uuid not null references deals,
    id bigint generated always as identity,
    recorded_at timestamptz not null default now(),
    entry jsonb not null,
    primary key (deal_id, id)
);
create index deal_timeline_by_age on deal_timeline using brin (recorded_at);

-- The consumers. Their columns are json: jsonb refuses the \u0000 that an unknown value may hold.

create table deal_views (
    deal_id uuid not null,
    consumer text collate "C" not null,
    version bigint not null,
    state json not null,
    -- Set while the deal has ended or is unknown. Retention counts from it.
    dormant_since timestamptz,
    primary key (deal_id, consumer)
);

-- Notifications and cards, each as it was published.
create table deliveries (
    deal_id uuid not null,
    id bigint generated always as identity,
    topic text collate "C" not null,
    envelope json not null,
    recorded_at timestamptz not null default now(),
    primary key (deal_id, id)
);
create index deliveries_by_age on deliveries using brin (recorded_at) with (autosummarize = on);
