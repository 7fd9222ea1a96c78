alter table projects add column name text;

-- Apart from `objects`, whose rows every event rewrites. An object with none of these has no row.
-- There is no foreign key, because checking one would lock the object against its shard.
create table object_details (
    object_id uuid primary key,
    building text,
    rooms integer,  -- 0 is a studio
    area numeric(8, 2),  -- square metres
    price numeric(14, 2)  -- the list price, never a deal's
);

-- Each reconciliation adds a row, and deletes the oldest beyond a fixed number.
create table reconciliations (
    id bigint generated always as identity primary key,
    finished_at timestamptz not null default now(),
    as_of timestamptz not null,
    author text not null,
    compared integer not null,
    repaired integer not null,
    remaining integer not null
);
